// JSON's numbers, so that they print as they were written and lose no digit.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

func parseData(text []byte) (data any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&data)
	return withNumbers(data), err
}

func withNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		return number(string(value))
	case []any:
		for index, item := range value {
			value[index] = withNumbers(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = withNumbers(item)
		}
	}
	return value
}

func number(text string) any {
	if !strings.ContainsAny(text, ".eE") {
		// A script would round a larger one.
		if value, err := strconv.Atoi(text); err == nil && value > -1<<53 && value < 1<<53 {
			return value
		}
		return exact(text)
	}
	value, err := strconv.ParseFloat(text, 64)
	// Up to 15 digits always fit.
	short := len(text) <= 16 && !strings.ContainsAny(text, "eE")
	if err != nil || !short && exact(text).value().Cmp(exact(fraction(value).String()).value()) != 0 {
		return exact(text)
	}
	if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
		return int(value)
	}
	return fraction(value)
}

// A fraction never prints with an exponent.
type fraction float64

func (f fraction) String() string               { return strconv.FormatFloat(float64(f), 'f', -1, 64) }
func (f fraction) MarshalJSON() ([]byte, error) { return []byte(f.String()), nil }

// A whole number also takes printf's verbs for floats.
type whole int

func (w whole) Format(state fmt.State, verb rune) {
	if strings.ContainsRune("eEfFgG", verb) {
		fmt.Fprintf(state, fmt.FormatString(state, verb), float64(w))
	} else {
		fmt.Fprintf(state, fmt.FormatString(state, verb), int(w))
	}
}

// An exact number is one that a double cannot hold. A script gets it as text.
type exact string

func (e exact) value() *big.Float {
	value, _, _ := big.ParseFloat(string(e), 10, 4096, big.ToNearestEven)
	return value
}

func (e exact) Format(state fmt.State, verb rune) {
	if strings.ContainsRune("eEfFgG", verb) {
		e.value().Format(state, verb)
	} else if integer, ok := new(big.Int).SetString(string(e), 10); ok && verb == 'd' {
		integer.Format(state, verb)
	} else {
		fmt.Fprintf(state, fmt.FormatString(state, verb), string(e))
	}
}
