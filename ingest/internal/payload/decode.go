package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	yamlstream "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

var (
	errCutOff  = errors.New("the file is cut off")
	errSeveral = errors.New("the file holds more than one document: save each to a file of its own")
)

// decode reads a JSON or YAML document into v. JSON is YAML too, but its own
// parser is many times faster.
func decode(text []byte, v any) error {
	if countValues(text) > maxValues {
		return errTooMany("values", maxValues)
	}
	if !isJSON(text) {
		return decodeYAML(text, v)
	}
	err := json.Unmarshal(text, v)
	if _, bad := errors.AsType[*json.SyntaxError](err); !bad {
		return err
	}
	if err := checkJSONEnd(text); err != nil {
		return err
	}
	if decodeYAML(text, v) != nil { // YAML's flow style opens with a brace too
		return fmt.Errorf("invalid JSON: %w", err)
	}
	return nil
}

// isJSON reports whether a text opens as a JSON object does.
func isJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

// checkJSONEnd fails for a text that is sound JSON up to an early end.
func checkJSONEnd(text []byte) error {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(text))).Decode(&struct{}{})
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: its JSON stops after %d bytes", errCutOff, len(text))
	}
	return nil
}

// countValues returns an upper bound on the number of values in a document. Decoded
// values take far more memory than their text, so their number is limited too.
func countValues(text []byte) (n int) {
	for _, separator := range []string{",", "\n", "\r", "[", "{", "- ", "? ", "\u0085", "\u2028", "\u2029"} {
		n += bytes.Count(text, []byte(separator))
	}
	return n
}

func decodeYAML(text []byte, v any) error {
	switch {
	case !utf8.Valid(text):
		return errors.New("the text is not UTF-8")
	case hasAlias(text):
		return errors.New("YAML aliases are not supported")
	}
	if err := yaml.Unmarshal(text, v); err != nil {
		return fmt.Errorf("invalid or cut off YAML: %w", err)
	}
	return nil
}

// checkSingle fails if a text that [decode] has accepted holds more than decode
// saw: of several YAML documents it reads the first, and of repeated keys the last.
func checkSingle(text []byte) error {
	if json.Valid(text) {
		return nil
	}
	keys := map[string]bool{}
	for decoder := yamlstream.NewDecoder(bytes.NewReader(text)); ; {
		var document yamlstream.MapSlice
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil, len(document) > 0 && len(keys) > 0:
			return errSeveral
		}
		for _, item := range document {
			key := fmt.Sprint(item.Key)
			if keys[key] {
				return errSeveral
			}
			keys[key] = true
		}
	}
}

// hasAlias reports whether a text has both &name and *name. No tool writes
// aliases into a payload, and the parser's own guard counts the nodes that they
// expand to, not the bytes.
func hasAlias(text []byte) bool {
	anchors := map[string]bool{}
	for name := range namesAfter('&', text) {
		anchors[string(name)] = true
		if len(anchors) > maxValues {
			return true
		}
	}
	for name := range namesAfter('*', text) {
		if anchors[string(name)] {
			return true
		}
	}
	return false
}

// namesAfter yields every name of an anchor that follows sigil.
func namesAfter(sigil byte, text []byte) iter.Seq[[]byte] {
	const nameChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return func(yield func([]byte) bool) {
		_, rest, _ := bytes.Cut(text, []byte{sigil})
		for part := range bytes.SplitSeq(rest, []byte{sigil}) {
			name := part[:len(part)-len(bytes.TrimLeft(part, nameChars))]
			if len(name) > 0 && !yield(name) {
				return
			}
		}
	}
}

// hasField reports whether a line of YAML starts with key and mentions value.
// It tells what a text was meant to be, even if that text no longer parses.
func hasField(text []byte, key, value string) bool {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte(key+":")) && bytes.Contains(line, []byte(value)) {
			return true
		}
	}
	return false
}
