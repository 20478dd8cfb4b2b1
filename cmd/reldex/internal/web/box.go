package web

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// maxWords is how many bytes of a pasted text are searched for.
const maxWords = 16_000

// goPage sends what was typed into the box to the page that answers it.
func goPage(r *request) (reply, error) {
	text, _ := cutLog(r.text("q"))
	stream := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "v"), ".z"), ".x")
	words := slices.DeleteFunc(strings.Fields(strings.NewReplacer("...", " ", "..", " ", "->", " ", "→", " ").Replace(text)),
		func(word string) bool { return word == "to" })
	_, isFix := query.KindOf(text)
	isOneWord := len(words) == 1
	switch {
	case text == "":
		return redirect("/"), nil
	case streamRank(r.ix, stream) >= 0:
		return redirect(streamURL(stream)), nil
	case len(words) == 2 && isRelease(r.ix, words[0]) && isRelease(r.ix, words[1]):
		return redirect(address("/compare", nil, "from", words[0], "to", words[1])), nil
	case isOneWord && index.ErratumID(text) == "" && isRelease(r.ix, words[0]): // before isFix: a digest may be either
		return redirect(releaseURL(nameOf(r.ix, words[0], ""))), nil
	case isFix, isOneWord && isRisk(r, text):
		return redirect(fixURL(text)), nil
	case isOneWord && strings.Contains(strings.ToLower(text), "sha256:"):
		digest, err := wholeDigest(r, words[0])
		return redirect(fixURL(digest)), err
	}
	return redirect(address("/search", r.only(searchFilters()...), "q", text)), nil
}

// isRelease is also true of a version that is not indexed, whose page names the nearest.
func isRelease(ix *index.Index, name string) bool {
	_, _, isVersion := index.ParseTag(strings.ToLower(name))
	_, err := query.FindAll(ix, name, "")
	return isVersion || err == nil
}

func isRisk(r *request, name string) bool {
	answer, err := query.Which(r.Context(), r.ix, name, query.WhichOptions{})
	return err == nil && answer.Risk != nil
}

// wholeDigest returns the digest of the one image that starts as a text does, or else the text.
func wholeDigest(r *request, text string) (string, error) {
	const fewest = 7
	_, digits, _ := strings.Cut(strings.ToLower(strings.TrimSuffix(text, "…")), "sha256:")
	if len(digits) < fewest {
		return text, nil
	}
	var found []string
	for position := range r.ix.Releases() {
		release, err := r.ix.Release(position)
		if err != nil {
			return "", err
		}
		for _, image := range release.Images {
			if strings.HasPrefix(image.Digest(), "sha256:"+digits) {
				found = append(found, image.Digest())
			}
		}
	}
	if found = slices.Compact(found); len(found) != 1 {
		return text, nil
	}
	return found[0], nil
}

// cutLog returns as much of a text as is searched for, and reports whether there may have been more.
func cutLog(text string) (start string, isCut bool) {
	if len(text) < maxWords {
		return text, false
	}
	return strings.ToValidUTF8(text[:maxWords], ""), true
}

// brief returns as much of a text as suits a heading.
func brief(text string) string {
	const most = 120
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}
