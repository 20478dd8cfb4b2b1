package disk

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reldex/reldex/index"
)

func releasesIn(text string) (releases []*index.Release, err error) {
	err = ReadStream("stdin", strings.NewReader(text), func(f Found) { releases = append(releases, f.Release) })
	return releases, err
}

func TestJoinedFilesGiveWhatEachDoes(t *testing.T) {
	const stream = `{"kind":"ImageStream","apiVersion":"image.openshift.io/v1","metadata":{"name":"4.90.2"},"spec":{"tags":[{"name":"cli"}]}}`
	forms := map[string]string{
		"references": stream + "\n",
		"info":       `{"image":"example.com/release:4.90.2","references":` + stream + "}\n",
		"listing":    "Name:    4.90.2\nCreated: 2031-02-03T04:05:06Z\n\nImages:\n  NAME REPO COMMIT\n  cli\n\n",
	}
	for _, name := range []string{"oc.md", "controller.md", "oc.json", "page.html"} {
		forms[name] = string(must(os.ReadFile("../published/testdata/" + name)))
	}
	forms["padded"] = strings.ReplaceAll(forms["listing"], "\n", "  \n")
	forms["headed"] = "# 4.90.2\n" + forms["controller.md"]
	for a, first := range forms {
		for b, second := range forms {
			second = strings.ReplaceAll(second, "4.90.", "4.91.")
			want := append(must(releasesIn(first)), must(releasesIn(second))...)
			for _, mark := range []string{"", "\ufeff"} {
				got, err := releasesIn(mark + first + mark + second)
				if diff := cmp.Diff(want, got); diff != "" || err != nil {
					t.Errorf("%s, then %s: %v (-want +got):\n%s", a, b, err, diff)
				}
			}
		}
	}
	for form, text := range forms {
		got, err := releasesIn("$ oc adm release info\nW0101 00:00:00.0 1 x.go:1] an old client\n" + text + "\n[me@host ~]$ ")
		if diff := cmp.Diff(must(releasesIn(text)), got); diff != "" || err != nil {
			t.Errorf("%s, as copied from a terminal: %v (-want +got):\n%s", form, err, diff)
		}
	}
	for rest, cause := range map[string]string{stream[:80]: "cut off", `{"kind":"Pod"}`: "no release"} {
		got, err := releasesIn(stream + rest)
		if len(got) != 1 || err == nil || errors.Is(err, ErrNoRelease) || !strings.Contains(err.Error(), "document 2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("before %s: %d releases, %v", rest, len(got), err)
		}
	}
}
