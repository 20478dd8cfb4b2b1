package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// An indexName says which index an example runs on. A block names it after its language,
// as in "```console demo", where no reader of the rendered page sees it.
type indexName string

const (
	ownIndex    indexName = ""       // the page's own, which starts empty
	demoIndex   indexName = "demo"   // that of `make demo`
	corpusIndex indexName = "corpus" // the corpus's series, with every feed
)

// An example is a command line of the manual, or a file of settings for the ones below it.
type example struct {
	Line     int
	Index    indexName
	Command  string
	Shown    string // what the page says that it prints
	Settings string
}

var (
	codeSpan     = regexp.MustCompile("`[^`]*`")
	cronSchedule = regexp.MustCompile(`^(\S+\s+){5}`)
)

// startsCommand matches "reldex" and one of its commands or flags.
func startsCommand() *regexp.Regexp {
	names := []string{"completion", "help", `--\w+`}
	for _, cmd := range newRoot().Commands() {
		names = append(names, cmd.Name())
	}
	return regexp.MustCompile(`(^|[\s/=])reldex (` + strings.Join(names, "|") + `)\b`)
}

// examplesIn returns a page's examples, and the numbers of the lines that have a command
// in a form that is not run. A command within a sentence runs on the demo's index.
func examplesIn(page string) (examples []example, notRun []int) {
	hasCommand := startsCommand().MatchString
	var inBlock bool
	var language, index string
	for i, line := range strings.Split(page, "\n") {
		add := func(command string) {
			examples = append(examples, example{Line: i + 1, Index: indexName(index), Command: command})
		}
		info, isFence := strings.CutPrefix(line, "```")
		switch {
		case isFence:
			inBlock = !inBlock
			language, index, _ = strings.Cut(info, " ")
			if language == "yaml" {
				add("")
			}
		case !inBlock:
			for _, span := range codeSpan.FindAllString(line, -1) {
				if command := strings.Trim(span, "`"); hasCommand(command) {
					examples = append(examples, example{Line: i + 1, Index: demoIndex, Command: command})
				}
			}
			if hasCommand(strings.ReplaceAll(codeSpan.ReplaceAllString(line, ""), "`", " ")) {
				notRun = append(notRun, i+1)
			}
		case language == "sh":
			add(line)
		case language == "console" && strings.HasPrefix(line, "$ "):
			add(strings.TrimPrefix(line, "$ "))
		case language == "console":
			examples[len(examples)-1].Shown += line + "\n"
		case language == "yaml":
			examples[len(examples)-1].Settings += line + "\n"
		case language == "crontab":
			add(cronSchedule.ReplaceAllString(line, ""))
		case language == "ini" && strings.HasPrefix(line, "ExecStart="):
			add(strings.TrimPrefix(line, "ExecStart="))
		case hasCommand(line) && !strings.HasSuffix(line, "[flags]"): // which ends a synopsis
			notRun = append(notRun, i+1)
		}
	}
	return examples, notRun
}

// isShownBy reports whether an output is what a page shows. There, "…" stands for any
// lines if it is alone on its line, and else for any text within the line.
func isShownBy(output, shown string) bool {
	pattern := "^"
	for line := range strings.Lines(shown) {
		if line == "…\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		}
	}
	return regexp.MustCompile(pattern + "$").MatchString(output)
}

func TestAPageIsReadForEveryCommand(t *testing.T) {
	examples, notRun := examplesIn(strings.Join([]string{
		"Run `reldex check`, as `reldex` advises.",
		"```console corpus", "$ reldex list", "4.1.0", "```",
		"```text", "reldex list [flags]", "reldex list", "```",
		"    reldex status",
		"Or `reldex which", "X`.",
	}, "\n"))
	want := []example{{Line: 1, Index: demoIndex, Command: "reldex check"}, {Line: 3, Index: corpusIndex, Command: "reldex list", Shown: "4.1.0\n"}}
	if diff := cmp.Diff(want, examples) + cmp.Diff([]int{8, 10, 11}, notRun); diff != "" {
		t.Error(diff)
	}
}

func TestShownOutputMustBePrinted(t *testing.T) {
	for shown, want := range map[string]bool{
		"one\ntwo\nthree\n": true, "one\n…\n": true, "…\nt…o\n…\n": true,
		"one\nthree\n": false, "one\n": false, "…\nthree\n…\none\n": false, "o…three\n": false,
	} {
		if isShownBy("one\ntwo\nthree\n", shown) != want {
			t.Errorf("%q: want %v", shown, want)
		}
	}
}
