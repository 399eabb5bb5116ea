package words

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A key that the catalogue lacks would be shown and spoken as the key itself.
func TestEveryKeyInTheSourceIsInTheCatalogue(t *testing.T) {
	use, found := regexp.MustCompile(`(?:words\.New|words\.Counted|\.[Ss]ay)\("([a-z_.]+)"[,)]`), 0
	for _, folder := range []string{"..", "../../server"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range use.FindAllSubmatch(source, -1) {
				if found++; English().Messages[string(match[1])] == nil {
					t.Errorf("%s uses %s", path, match[1])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found < 100 {
		t.Errorf("found only %d uses, so the pattern no longer fits the source", found)
	}
}
