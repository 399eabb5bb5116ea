//go:build reader

package reader

import (
	"fmt"
	"net"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
)

// levels are the amounts of punctuation that people have spoken. Orca's default is "most".
var levels = []string{"none", "some", "most"}

// voice is the real speech-dispatcher and espeak-ng, with their sound thrown away.
type voice struct {
	t    *testing.T
	home string
	env  []string
	ssip *textproto.Conn
}

func startVoice(t *testing.T) *voice {
	desktop.Need(t, "speech-dispatcher", "espeak-ng")
	v := &voice{t: t}
	v.home, _ = os.MkdirTemp("", "voice") // t.TempDir is too long for a socket's path
	t.Cleanup(func() { os.RemoveAll(v.home) })
	in := func(name string) string { return filepath.Join(v.home, name) }
	v.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + v.home, "XDG_RUNTIME_DIR=" + v.home, "PULSE_SERVER=unix:" + in("no-sound"), "LANG=C.UTF-8"}

	// The system's settings for symbols are what turns punctuation into words or drops it.
	system, err := os.ReadFile("/etc/speech-dispatcher/speechd.conf")
	v.must(err)
	config := strings.Join(regexp.MustCompile(`(?m)^Symbols.*`).FindAllString(string(system), -1), "\n") + fmt.Sprintf(
		"\nLogLevel 5\nLogDir %q\nAudioOutputMethod \"libao\"\nAddModule \"espeak-ng\" \"sd_espeak-ng\" %q\nDefaultModule espeak-ng\n", v.home, in("module.conf"))
	for name, text := range map[string]string{"speechd.conf": config, "module.conf": "Debug 1\n", ".libao": "default_driver=null\n"} {
		v.must(os.WriteFile(in(name), []byte(text), 0o600))
	}
	server := exec.Command("speech-dispatcher", "-s", "-t", "0", "-C", v.home, "-c", "unix_socket", "-S", in("socket"), "-P", in("pid"))
	server.Env = v.env
	v.must(server.Start())
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() }) // the module ends with its input

	var conn net.Conn
	desktop.Wait(func() bool { conn, err = net.Dial("unix", in("socket")); return err == nil })
	v.must(err)
	v.ssip = textproto.NewConn(conn)
	t.Cleanup(func() { conn.Close() })
	v.command("SET self SSML_MODE on")
	v.command("SET self LANGUAGE en")
	return v
}

func (v *voice) must(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func (v *voice) command(line string) {
	v.t.Helper()
	v.must(v.ssip.PrintfLine("%s", line))
	_, _, err := v.ssip.ReadResponse(2)
	v.must(err)
}

var (
	requested = regexp.MustCompile(`(?s)Requested data: \|<speak>(.*?)</speak>\|`)
	outerTags = strings.NewReplacer("<speak>", "", "</speak>", "", "\n", " ")
)

// phonemes says texts at a level of punctuation. It takes what speech-dispatcher's module hands to
// espeak-ng from the module's log, and has espeak-ng print that as phonemes.
func (v *voice) phonemes(level string, ssml []string) []string {
	v.t.Helper()
	const between = " NEXTTEXT " // one message for all saves waiting for each to be played
	handed := func() [][]string {
		log, _ := os.ReadFile(filepath.Join(v.home, "espeak-ng.log"))
		return requested.FindAllStringSubmatch(string(log), -1)
	}
	before := len(handed())
	v.command("SET self PUNCTUATION " + level)
	v.command("SPEAK")
	v.command("<speak>" + outerTags.Replace(strings.Join(ssml, between)) + "</speak>\r\n.")
	if !desktop.Wait(func() bool { return len(handed()) > before }) {
		v.t.Fatal("speech-dispatcher gave espeak-ng nothing to say")
	}
	v.command("CANCEL self")
	texts := strings.Split(handed()[before][1], strings.TrimSpace(between))
	if len(texts) != len(ssml) {
		v.t.Fatalf("%d texts went in and %d came out", len(ssml), len(texts))
	}
	return v.pronounce(texts)
}

// unheard is stress, pauses and the gaps between words, which a listener cannot rely on.
var unheard = regexp.MustCompile(`_:*|[\s',%=|!]`)

func (v *voice) pronounce(texts []string) []string {
	v.t.Helper()
	const between, sound = "[[xxxx]]", "xxxx" // no English word has this sound
	espeak := exec.Command("espeak-ng", "-q", "-x", "-m", "-v", "en", "--stdin")
	espeak.Env, espeak.Stdin = v.env, strings.NewReader(strings.Join(texts, " .\n\n"+between+" .\n\n"))
	out, err := espeak.Output()
	v.must(err)
	sounds := strings.Split(unheard.ReplaceAllString(string(out), ""), sound)
	if len(sounds) != len(texts) {
		v.t.Fatalf("%d texts went in and %d came out: %.500s", len(texts), len(sounds), out)
	}
	return sounds
}

// alike returns the pairs of names whose sounds are the same.
func alike(names, sounds []string) (pairs []string) {
	first := map[string]string{}
	for i, sound := range sounds {
		if other, taken := first[sound]; taken && other != names[i] {
			pairs = append(pairs, fmt.Sprintf("%s and %s: %s", other, names[i], sound))
		}
		first[sound] = names[i]
	}
	return pairs
}
