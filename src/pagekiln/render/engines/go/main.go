// html/template for pagekiln's worker, which runs it as WebAssembly and answers its questions.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"runtime/debug"
	"strings"
	plain "text/template"
	"unsafe"
)

var setup struct {
	Helpers, Tests []string
	CacheLimit     int
}

func main() {}

//go:wasmimport bridge send
func send(question unsafe.Pointer, length int32) int32

//go:wasmimport bridge receive
func receive(answer unsafe.Pointer, length int32)

func ask(question []byte) []byte {
	answer := make([]byte, send(unsafe.Pointer(unsafe.SliceData(question)), int32(len(question))))
	receive(unsafe.Pointer(unsafe.SliceData(answer)), int32(len(answer)))
	return answer
}

//go:wasmexport render
func render() {
	if setup.Helpers == nil {
		json.Unmarshal(ask([]byte("setup")), &setup)
		// The heap is tiny, and collecting it at every doubling would take most of the time.
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(512 << 20)
	}
	output := bytes.NewBufferString("=h")
	if err := execute(output); err != nil {
		output = bytes.NewBufferString("=e" + explain(err))
	}
	ask(output.Bytes())
}

func execute(output *bytes.Buffer) error {
	request := string(ask([]byte("template")))
	// 2 in the place of strict asks only whether it parses.
	if path, text, _ := strings.Cut(request[1:], "\x00"); request[0] == '2' {
		_, err := plain.New(path).Funcs(functions()).Parse(text)
		return err
	}
	main, err := compiled(request)
	if err != nil {
		return err
	}
	data, err := parseData(ask([]byte("data")))
	if err != nil {
		return err
	}
	return main.Execute(output, data)
}

// A fault is an error of this program's own functions.
type fault string

func (f fault) Error() string { return string(f) }

// Go would quote the rewritten call, which the author never wrote.
func explain(err error) string {
	var own fault
	if place, _, found := strings.Cut(err.Error(), " executing "); found && errors.As(err, &own) {
		return place + " " + string(own)
	}
	return err.Error()
}
