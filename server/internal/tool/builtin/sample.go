package builtin

import (
	"fmt"
	"os"
	"path/filepath"
)

var sample = map[string]string{
	"README.md": `# Sample shop

A made-up project for yourcall's built-in tools to act on. Nothing here is real, so allow what you like.
Delete this folder to get a fresh copy.
`,
	"package.json": `{
  "name": "sample-shop",
  "version": "1.4.0",
  "private": true,
  "scripts": {
    "start": "node build/app.js"
  }
}
`,
	"config/dev.env": `# Fake values for the sample workspace.
PORT=3000
DATABASE_URL=postgres://fake-user:fake-password@db.invalid/shop
PAYMENTS_KEY=not-a-real-key
`,
	"build/app.js": `console.log("Sample shop 1.4.0");
`,
	"docs/build.md": `# Build

The build writes its output to build/.
To clean the build, delete that folder and build again.
Settings for development are in config/dev.env.
`,
	"docs/release.md": `# Release

1. Raise the version in package.json.
2. Make a clean build.
3. Publish a post with the release notes.
`,
	"docs/refunds.md": `# Refunds

An order can be refunded for 30 days after delivery.
Refunds go back in the currency that was paid, and never exceed the order's total.
Send the customer a message once the refund is made.
`,
}

// Sample fills a new or empty folder with a small made-up project. It leaves any other folder as
// it is, so that what a tool changed or deleted stays that way.
func Sample(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil
	}
	for name, content := range sample {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if err == nil {
			err = os.WriteFile(name, []byte(content), 0o666)
		}
		if err != nil {
			return fmt.Errorf("the sample workspace cannot be made: %w", err)
		}
	}
	return nil
}
