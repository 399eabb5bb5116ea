package digest

import "testing"

// The expected values come from Python's hashlib.
func TestStoredValuesNeverChange(t *testing.T) {
	for name, c := range map[string]struct{ got, want string }{
		"no parts":       {Parts(), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
		"two parts":      {Parts("ab", "é"), "de36abe2a7d1503784be2289afce88ddef81c1f721e3fcb13e7ac9eb988787b4"},
		"a letter moved": {Parts("a", "bé"), "3b75bacc19ab2d50a9774f96d54f5ade9a726fbab423533b94072a6e65803e30"},
		"JSON, with HTML escapes, sorted keys and a final line feed": {
			JSON([]any{"<a>", map[string]any{"b": nil, "a": 1}}),
			"becfc55e72fec6616926acb8629b93ffe3ada6ab6c61b34ebf35f223b07a7e8f",
		},
		"two joined": {Joined("ab", "é"), "f6e1e59ebc798a6a65ece4b87977dc416982861e2e5bece609664120284b6bdb"},
		"one joined": {Joined("a"), "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", name, c.got, c.want)
		}
	}
}
