// Parses a template with the partials that it names, and keeps the result.
package main

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	plain "text/template"
	"text/template/parse"
)

type entry struct {
	main *template.Template
	// What each name stood for. The same template may come with other partials.
	partials map[string]string
}

var (
	cache      = map[string]entry{}
	cachedSize int
)

// The request is 0 or 1 for strict, the name, a NUL and the text.
func compiled(request string) (*template.Template, error) {
	if kept, found := cache[request]; found && unchanged(kept.partials) {
		return kept.main, nil
	}
	fresh, err := compile(request[1:], request[0] == '1')
	if err != nil {
		return nil, err
	}
	size := len(request) + 2000
	for _, file := range fresh.partials {
		size += len(file)
	}
	if cachedSize += size; cachedSize > setup.CacheLimit {
		clear(cache)
		cachedSize = size
	}
	cache[request] = fresh
	return fresh.main, nil
}

func unchanged(partials map[string]string) bool {
	for name, file := range partials {
		if findPartial(name) != file {
			return false
		}
	}
	return true
}

func findPartial(name string) string {
	answer, _ := askHelper("partial", name, "")
	file, _ := answer.(string)
	return file
}

// The definition nearest to the main template wins, so a page overrides the blocks of its layout.
func compile(mainFile string, strict bool) (entry, error) {
	known := functions()
	trees, partials := map[string]*parse.Tree{}, map[string]string{}
	var wanted []string
	add := func(name, file string) error {
		path, text, _ := strings.Cut(file, "\x00")
		parsed, err := plain.New(path).Funcs(known).Parse(text)
		if err != nil {
			return err
		}
		defined := map[string]*parse.Tree{}
		for _, each := range parsed.Templates() {
			defined[each.Name()] = each.Tree
		}
		whole := defined[path]
		delete(defined, path)
		// A file of definitions alone stands for the one that has its name.
		if defined[name] == nil && len(defined) > 0 && (whole == nil || parse.IsEmptyTree(whole.Root)) {
			stem, _, _ := strings.Cut(path[strings.LastIndex(path, "/")+1:], ".")
			if defined[stem] != nil {
				whole = defined[stem].Copy()
			} else if file == mainFile {
				return fmt.Errorf("it only defines templates; add {{template %q .}}", slices.Min(slices.Collect(maps.Keys(defined))))
			}
		}
		if defined[name] == nil {
			defined[name] = whole
		}
		for _, key := range slices.Sorted(maps.Keys(defined)) {
			if tree, kept := defined[key], trees[key]; kept == nil || parse.IsEmptyTree(kept.Root) {
				trees[key] = tree
				wanted = append(wanted, rewrite(tree, path, strict)...)
			}
		}
		return nil
	}

	mainName, _, _ := strings.Cut(mainFile, "\x00")
	err := add(mainName, mainFile)
	for ; err == nil && len(wanted) > 0; wanted = wanted[1:] {
		if _, asked := partials[wanted[0]]; !asked && trees[wanted[0]] == nil {
			if partials[wanted[0]] = findPartial(wanted[0]); partials[wanted[0]] != "" {
				err = add(wanted[0], partials[wanted[0]])
			}
		}
	}
	set := template.New("").Funcs(known)
	for name, tree := range trees {
		if err == nil {
			_, err = set.AddParseTree(name, tree)
		}
	}
	return entry{set.Lookup(mainName), partials}, err
}
