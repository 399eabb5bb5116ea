package provider_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source/provider"
)

func TestAzureGetsItsKeyAndItsNameForTheTokenLimit(t *testing.T) {
	for _, config := range []provider.Config{{Key: key}, {Header: http.Header{"api-key": {key}}}} {
		model := backends.Azure(t, key, done)
		config.Kind, config.URL, config.MaxTokens = "openai", model.URL+"?api-version=1", 7
		open(t, config).send("hi")
		equal(t, "limit", sent(model, "max_completion_tokens"), "7")
	}
}

func TestAnEchoedHeaderGoesNoFurther(t *testing.T) {
	const token = "Zq7-token-of-a-gateway"
	header := http.Header{"Authorization": {"Bearer " + token}, "X-Team": {"Zq7x"}, "Cookie": {"a=b; session=Zq7-cookie"}}
	sample := samples["anthropic"]
	for name, handler := range map[string]http.HandlerFunc{
		"400":     answers(400, token+" Zq7x Zq7-cookie"),
		"gateway": answers(502, `{"error":{"metadata":{"raw":"`+token+`"}}}`),
		"event":   streams(sample.prose, strings.Replace(sample.failure, "Overloaded", token+" Zq7x", 1)),
		"prose":   streams(strings.Replace(sample.prose, "Hi", token, 1), sample.end),
		"refusal": streams(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"` + token + `"}}}`),
	} {
		dir := t.TempDir()
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			equal(t, "headers", r.Header.Get("Authorization")+r.Header.Get("X-Team"), "Bearer "+token+"Zq7x")
			handler(w, r)
		})
		c := open(t, provider.Config{Kind: "anthropic", URL: server.URL, Header: header, Record: dir})
		err := c.try("hi")
		all := fmt.Sprint(err, c.shortfall, c.last().Text, string(c.last().State))
		files, _ := filepath.Glob(dir + "/*/*")
		for _, file := range files {
			all += string(must(os.ReadFile(file)))
		}
		if strings.Contains(all, "Zq7") || !strings.Contains(all, "[key]") {
			t.Errorf("%s: %s", name, all)
		}
	}
}

func TestARequestWithExtraHeadersFollowsNoRedirect(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "path", r.URL.Path, "/agent")
		http.Redirect(w, r, "/other", http.StatusTemporaryRedirect)
	})
	c := open(t, provider.Config{Kind: "ag-ui", URL: server.URL + "/agent", Header: http.Header{"X-Key": {key}}})
	contains(t, "error", c.shown(c.try("hi")), "redirects to http://HOST/other")
}

func TestAHeaderThatIsNoCredentialChangesNoReply(t *testing.T) {
	const team = "customer-support-team"
	sample, dir := samples["anthropic"], t.TempDir()
	config := provider.Config{Kind: "anthropic", Header: http.Header{"X-Team": {team}, "X-Colour": {"blue"}}, Record: dir}
	config.URL = serve(t, streams(strings.Replace(sample.prose, "Hi", team, 1), sample.end)).URL
	c := open(t, config)
	c.send("hi")
	equal(t, "reply", c.last().Text, team)
	if recording := must(os.ReadFile(must(filepath.Glob(dir + "/*/*"))[0])); strings.Contains(string(recording), team) {
		t.Errorf("the recording holds the header: %s", recording)
	}
	config.URL = serve(t, answers(400, "bluetooth is blue")).URL
	c = open(t, config)
	contains(t, "error", c.shown(c.try("hi")), "bluetooth is [key]")
}
