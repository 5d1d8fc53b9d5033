// The helpers, and the built-in functions that JSON's one kind of number would trip.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"strconv"
	"strings"
)

var comparisons = map[string]func(order int) bool{
	"eq": func(order int) bool { return order == 0 },
	"ne": func(order int) bool { return order != 0 },
	"lt": func(order int) bool { return order < 0 },
	"le": func(order int) bool { return order <= 0 },
	"gt": func(order int) bool { return order > 0 },
	"ge": func(order int) bool { return order >= 0 },
}

func functions() map[string]any {
	all := map[string]any{"printf": printf, "_index": requiredIndex, "_later": optionalIndex, "_now": present}
	for _, name := range setup.Helpers {
		all[name] = func(arguments ...any) (any, error) { return askHelper(name, arguments...) }
	}
	for name := range comparisons {
		all[name] = func(a, b any) (bool, error) { return compare(name, a, b) }
	}
	all["eq"] = func(a, b any, others ...any) (bool, error) {
		for _, other := range append([]any{b}, others...) {
			if equal, err := compare("eq", a, other); equal || err != nil {
				return equal, err
			}
		}
		return false, nil
	}
	return all
}

// Go's own rule holds for two of a kind. The helper takes the rest, most of which Go refuses.
func compare(name string, a, b any) (bool, error) {
	if order, ok := orderAs[string](a, b); ok {
		return comparisons[name](order), nil
	}
	if order, ok := orderAs[int](a, b); ok {
		return comparisons[name](order), nil
	}
	answer, err := askHelper(name, a, b)
	return answer == true, err
}

func orderAs[Kind cmp.Ordered](a, b any) (int, bool) {
	first, firstIs := a.(Kind)
	second, secondIs := b.(Kind)
	return cmp.Compare(first, second), firstIs && secondIs
}

func printf(format string, arguments ...any) string {
	for index, argument := range arguments {
		if number, ok := argument.(int); ok {
			arguments[index] = whole(number)
		}
	}
	return fmt.Sprintf(format, arguments...)
}

func requiredIndex(value any, keys ...any) (any, error) {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		name, _ := key.(string)
		if found, ok := fields[name]; ok {
			value = found
		} else if position, ok := key.(int); ok && position >= 0 && position < len(items) {
			value = items[position]
		} else {
			path := strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(keys...)), " ", ".")
			return nil, fault(fmt.Sprintf("the data has no field %q", path))
		}
	}
	return value, nil
}

// A missing field that is kept in a variable or passed to a template. It is false, and fails when printed.
type missing map[string]any

func (missing) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

func optionalIndex(value any, keys ...any) any {
	if found, err := requiredIndex(value, keys...); err == nil {
		return found
	}
	return missing{}
}

func present(value any, name string) (any, error) {
	if _, is := value.(missing); is {
		return nil, fault(fmt.Sprintf("%q stands for a field that the data lacks", name))
	}
	return value, nil
}

// The kinds of answer are those of bridge.py.
func askHelper(name string, arguments ...any) (any, error) {
	question := append(make([]byte, 0, 64), `["`+name+`",`...)
	for _, argument := range arguments {
		// For numbers, json.Marshal's checks would double a table's time.
		switch number := argument.(type) {
		case fraction:
			question = append(strconv.AppendFloat(question, float64(number), 'f', -1, 64), ',')
			continue
		case int:
			question = append(strconv.AppendInt(question, int64(number), 10), ',')
			continue
		}
		encoded, err := json.Marshal(argument)
		if err != nil {
			return nil, err
		}
		question = append(append(question, encoded...), ',')
	}
	question[len(question)-1] = ']'
	answer := ask(question)
	switch text := string(answer[1:]); answer[0] {
	case 'e':
		return nil, fault(text)
	case 'h':
		return template.HTML(text), nil
	case 'j':
		return template.JS(text), nil
	case 't', 'f':
		return answer[0] == 't', nil
	case 'a':
		return arguments[text[0]-'0'], nil
	case 'n', 'x':
		return number(text), nil
	default:
		return text, nil
	}
}
