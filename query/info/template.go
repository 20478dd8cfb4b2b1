package info

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/template"

	"k8s.io/client-go/util/jsonpath"
)

// executor is a parsed template of either language. Both work on untyped JSON.
type executor interface {
	Execute(w io.Writer, data any) error
}

// parseTemplate reads FORMAT=TEMPLATE. As in kubectl, a missing key is no error.
func parseTemplate(output string) (t executor, err error) {
	format, text, _ := strings.Cut(output, "=")
	switch format {
	case "jsonpath", "jsonpath-as-json":
		path := jsonpath.New(format).AllowMissingKeys(true)
		path.EnableJSONOutput(format == "jsonpath-as-json")
		t, err = path, path.Parse(text)
	case "go-template", "template":
		t, err = template.New(format).Funcs(template.FuncMap{"exists": exists, "base64decode": base64decode}).Parse(text)
	default:
		return nil, fmt.Errorf("unknown output format %q: use json, name, digest, pullspec, jsonpath=…, jsonpath-as-json=… or go-template=…", output)
	}
	switch {
	case text == "":
		return nil, fmt.Errorf("the output format %s needs a template, as in %[1]s=TEMPLATE", format)
	case err != nil:
		return nil, fmt.Errorf("invalid %s: %w", format, err)
	}
	return t, nil
}

// writeTemplate writes nothing if the template fails.
func writeTemplate(w io.Writer, doc *document, output string) error {
	t, err := parseTemplate(output)
	if err != nil {
		return err
	}
	text, err := json.Marshal(doc)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, isGo := t.(*template.Template)
	if isGo {
		decoder.UseNumber()
	}
	var data any
	if err := decoder.Decode(&data); err != nil {
		return err
	}
	if isGo {
		data = withIntegers(data)
	}
	var result bytes.Buffer
	if err := t.Execute(&result, data); err != nil {
		return fmt.Errorf("applying the template: %w", err)
	}
	_, err = result.WriteTo(w)
	return err
}

// withIntegers replaces each json.Number, by an integer where it can: kubectl
// gives Go templates those, and JSONPath only floats.
func withIntegers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withIntegers(member)
		}
	case []any:
		for i, element := range value {
			value[i] = withIntegers(element)
		}
	case json.Number:
		if n, err := value.Int64(); err == nil {
			return n
		}
		n, _ := value.Float64() // it was a float64 before it was stored
		return n
	}
	return value
}

// exists reports whether a path of keys and indexes leads from value to
// something other than null.
func exists(value any, path ...any) bool {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			object, _ := value.(map[string]any)
			value = object[step]
		case int:
			array, _ := value.([]any)
			if step < 0 || step >= len(array) {
				return false
			}
			value = array[step]
		default:
			return false
		}
	}
	return value != nil
}

func base64decode(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return string(decoded), err
}
