// Stock html/template. Each line in is a job, and each line out is its HTML, or null for an error.
package main

import (
	"encoding/json"
	"html/template"
	"math"
	"os"
	"strings"
)

// A Go program would hold a whole number in an int.
func typed(value any) any {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) {
			return int(value)
		}
	case []any:
		for index := range value {
			value[index] = typed(value[index])
		}
	case map[string]any:
		for key := range value {
			value[key] = typed(value[key])
		}
	}
	return value
}

func main() {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var job struct {
			Source, Partial string
			Data            any
		}
		if in.Decode(&job) != nil {
			return
		}
		var html strings.Builder
		set, err := template.New("main").Parse(job.Source + `{{define "p"}}` + job.Partial + "{{end}}")
		if err == nil && set.Execute(&html, typed(job.Data)) == nil {
			out.Encode(html.String())
		} else {
			out.Encode(nil)
		}
	}
}
