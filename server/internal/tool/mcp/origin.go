package mcp

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/yourcall/yourcall/server/internal/digest"
)

// origin is a digest of all that decides which server an entry reaches. It is stored with
// permissions, so it leaves out the secrets that it can recognise, and survives their rotation.
func (e *entry) origin() string {
	facts := []any{withoutPassword(e.URL), withoutSecrets(e.Headers)}
	if e.SendUser { // a call then acts for another account
		facts = append(facts, "send_user")
	}
	if e.Command != "" {
		// With no cwd the folder is yourcall's own, which gives relative arguments their meaning.
		folder := realPath(e.Cwd)
		var args []string
		for _, arg := range e.Args {
			args = append(args, withoutPassword(string(arg)))
		}
		facts = []any{e.Command, program(e.Command, folder), args, folder, withoutSecrets(e.Env)}
	}
	text, _ := json.Marshal(facts) // only strings
	return digest.Joined(string(text))
}

// program is the file that a command names when it is started in a folder.
func program(command, folder string) string {
	if filepath.Base(command) != command && !filepath.IsAbs(command) {
		command = folder + string(filepath.Separator) + command // Join would drop a link before ".."
	}
	if found, err := exec.LookPath(command); err == nil {
		command = found
	}
	return realPath(command)
}

// realPath makes a path absolute and follows its links. One that does not exist starts no server.
func realPath(name string) string {
	if !filepath.IsAbs(name) {
		here, _ := os.Getwd()
		name = here + string(filepath.Separator) + name // Abs would drop a link before ".."
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// secretName looks at a name's end, so that TOKEN_URL and KEY_FILE are not taken for secrets.
var secretName = regexp.MustCompile(`(?i)(key|key_id|token|secret|password|passwd|authorization|cookie|(^|[_-])(pass|pat|auth))$`)

// withoutSecrets keeps the name of each variable or header, and its value unless that is a secret.
func withoutSecrets(values map[string]scalar) map[string]string {
	kept := map[string]string{}
	for name, value := range values {
		if secretName.MatchString(name) {
			value = ""
		}
		kept[name] = withoutPassword(string(value))
	}
	return kept
}

// withoutPassword masks the password in an address such as postgres://user:password@host/db.
func withoutPassword(text string) string {
	if address, err := url.Parse(text); err == nil && address.User != nil {
		return address.Redacted()
	}
	return text
}
