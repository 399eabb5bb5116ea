package builtin

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"

	"golang.org/x/text/unicode/norm"
)

type searchArguments struct{ Query string }

type hit struct {
	line  string
	terms int // how many of the query's words the line has
}

// search runs with no answer, so it follows no link: one in docs/ could lead to a file that
// read_file would ask about.
func (w *workspace) search(ctx context.Context, call tool.Invocation, a searchArguments) (string, error) {
	const maxHits, maxTerms = 20, 32
	if info, err := w.root.Lstat("docs"); err != nil || !info.IsDir() {
		return call.Result(words.New("tools.search_docs.no_folder")), nil //nolint:nilerr // that is the answer
	}
	terms := strings.Fields(searchable(a.Query))
	terms = terms[:min(len(terms), maxTerms)]
	var hits []hit
	var notices []words.Phrase
	err := fs.WalkDir(w.root.FS(), "docs", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !w.isForbidden(name) {
			text, lossy, _ := w.loadText(name) // a huge or binary file has no lines to find
			if lossy && len(notices) < maxHits {
				notices = append(notices, notUTF8(name))
			}
			hits = append(hits, find(name, text, terms)...)
			slices.SortStableFunc(hits, func(a, b hit) int { return b.terms - a.terms })
			hits = hits[:min(len(hits), maxHits)]
		}
		return tool.Stopped(ctx)
	})
	if err != nil {
		return "", err
	}
	if len(hits) == 0 {
		return call.Result(tool.Lines(slices.Insert(notices, 0, words.New("tools.search_docs.no_match"))...)), nil
	}
	var lines []words.Phrase
	for _, hit := range hits {
		lines = append(lines, words.Plain(hit.line))
	}
	lines = append(lines, notices...)
	return call.Result(tool.Lines(append(lines, words.Plain(""))...)), nil // ends with a line feed
}

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// searchable makes text equal that differs only in case, or in how its accents are stored.
func searchable(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func find(name, text string, terms []string) []hit {
	var hits []hit
	number := 0
	for line := range strings.Lines(toLF.Replace(text)) {
		number++
		lower, found := searchable(line), 0
		for _, term := range terms {
			if strings.Contains(lower, term) {
				found++
			}
		}
		if found > 0 {
			hits = append(hits, hit{fmt.Sprintf("%s:%d: %.300s", name, number, strings.TrimSpace(line)), found})
		}
	}
	return hits
}
