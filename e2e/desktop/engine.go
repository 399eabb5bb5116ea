package desktop

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/yourcall/yourcall/e2e/drive"
)

// Engine is a browser that a desktop can show.
type Engine struct {
	Name string
	// Find returns the program's path, or skips the test.
	Find func(testing.TB) string
	// prepare returns the arguments that send all traffic but loopback's to a proxy.
	prepare func(d *Desktop, proxy string) []string
}

// The engines.
var (
	Chromium = Engine{"Chromium", drive.Chromium, prepareChromium}
	Firefox  = Engine{"Firefox", findFirefox, prepareFirefox}
	WebKit   = Engine{"WebKitGTK", findWebKit, prepareWebKit}
)

func prepareChromium(d *Desktop, proxy string) []string {
	return append(drive.ChromiumFlags(), "--user-data-dir="+filepath.Join(d.Home, "chromium"), "--no-first-run", "--no-default-browser-check",
		"--test-type", "--password-store=basic", "--start-maximized", "--disable-dev-shm-usage", "--force-renderer-accessibility",
		"--disable-extensions", "--disable-sync", "--proxy-server="+proxy)
}

func findFirefox(t testing.TB) string {
	t.Helper()
	return first(t, "Firefox, on PATH or named by $FIREFOX", os.Getenv("FIREFOX"), "firefox-esr", "firefox")
}

func prepareFirefox(d *Desktop, proxy string) []string {
	host, port, _ := net.SplitHostPort(proxy)
	preferences := map[string]any{
		"network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
		"network.proxy.http": host, "network.proxy.http_port": json.Number(port),
		"network.proxy.ssl": host, "network.proxy.ssl_port": json.Number(port),
		"network.dns.disabled": true, "network.trr.mode": 5, "network.manage-offline-status": false,
		"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false,
		"app.normandy.enabled": false, "dom.push.connection.enabled": false, "extensions.update.enabled": false,
		"datareporting.policy.dataSubmissionEnabled": false, "datareporting.healthreport.uploadEnabled": false,
		"browser.safebrowsing.malware.enabled": false, "browser.safebrowsing.phishing.enabled": false,
		"browser.region.update.enabled": false, "browser.region.network.url": "", "media.gmp-manager.updateEnabled": false,
		// Whatever greets a new profile would take focus from the page.
		"browser.aboutwelcome.enabled": false, "browser.preonboarding.enabled": false, "termsofuse.bypassNotification": true,
		"browser.shell.checkDefaultBrowser": false, "browser.startup.homepage_override.mstone": "ignore",
		"security.sandbox.warn_unprivileged_namespaces": false, "browser.translations.enable": false,
		// After five minutes, Firefox would load a visited page again, unseen, to take its picture. Orca announces that.
		"browser.pagethumbnails.capturing_disabled": true,
		// These only save work.
		"browser.newtabpage.enabled": false, "browser.newtab.preload": false, "dom.ipc.processPrelaunch.enabled": false,
	}
	var script []byte
	for name, value := range preferences {
		literal, _ := json.Marshal(value)
		script = fmt.Appendf(script, "user_pref(%q, %s);\n", name, literal)
	}
	profile := filepath.Join(d.Home, "firefox")
	if err := os.Mkdir(profile, 0o700); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(profile, "user.js"), script, 0o600); err != nil {
		d.t.Fatal(err)
	}
	d.Setenv("MOZ_CRASHREPORTER_DISABLE=1")
	return []string{"--no-remote", "--profile", profile}
}

func findWebKit(t testing.TB) string {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/*/webkit2gtk-4.*/MiniBrowser")
	return first(t, "WebKitGTK's MiniBrowser, from webkit2gtk-driver or named by $MINIBROWSER", append([]string{os.Getenv("MINIBROWSER")}, debian...)...)
}

func prepareWebKit(d *Desktop, proxy string) []string {
	d.Setenv("WEBKIT_DISABLE_COMPOSITING_MODE=1")
	return []string{"--geometry=1000x860", "--proxy=http://" + proxy, "--ignore-host=127.0.0.1"}
}

func first(t testing.TB, what string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	drive.Missing(t, what)
	return ""
}
