module pagekiln/gotempl

go 1.24
