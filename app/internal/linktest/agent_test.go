//go:build !js

package linktest

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yourcall/yourcall/server"
)

// The names of the tools.
const (
	look   = "look" // needs no answer
	save   = "save"
	mail   = "mail"
	refund = "refund"
)

// The ways in which a tool behaves.
const (
	quick       = "quick"
	slow        = "slow"        // does nothing if it is told to stop in time
	unstoppable = "unstoppable" // slow, and takes effect whatever it is told
	broken      = "broken"      // reports an error
)

type arguments struct {
	Target    string `json:"target"`
	Amount    int    `json:"amount,omitempty"`
	Behaviour string `json:"behaviour"`
}

// action is what a call asks for. Identical calls have equal actions.
type action struct {
	tool string
	arguments
}

func (d action) String() string {
	return fmt.Sprintf("%s(%s %d %s)", d.tool, d.Target, d.Amount, d.Behaviour)
}

// script is the agent's side of a run.
type script struct {
	yaml  string
	steps [][]action // by the number that each step says
}

const scriptedTurns = 4

var stepNumber = regexp.MustCompile(`Step (\d+)\.`)

// stepOf returns the calls that follow a reply.
func (s script) stepOf(reply string) []action {
	match := stepNumber.FindStringSubmatch(reply)
	if match == nil {
		return nil
	}
	n, _ := strconv.Atoi(match[1])
	return s.steps[n]
}

// writeScript uses few tools and targets, so that permissions often cover later calls.
func (w *world) writeScript() {
	favourite := pick(w, save, mail, refund, refund)
	newActions := func() (actions []action) {
		for range pick(w, 1, 1, 2, 2, 3) {
			d := action{pick(w, favourite, favourite, favourite, favourite, look, save, mail), arguments{
				Target:    pick(w, "a", "a", "a", "b"),
				Behaviour: pick(w, quick, quick, quick, quick, quick, slow, slow, slow, unstoppable, unstoppable, broken),
			}}
			if d.tool == refund {
				d.Amount = pick(w, 10, 20, 20, 50, 50)
			}
			actions = append(actions, d)
		}
		return actions
	}
	var step func(actions []action, depth int) string
	step = func(actions []action, depth int) string {
		text := fmt.Sprintf(`{say: ["Step %d.", {pause: %dms}], calls: [`, len(w.script.steps), pick(w, 7, 7, 310, 1900))
		w.script.steps = append(w.script.steps, actions)
		for _, d := range actions {
			amount := ""
			if d.Amount > 0 {
				amount = fmt.Sprintf("amount: %d, ", d.Amount)
			}
			text += fmt.Sprintf("{tool: %s, pause: %dms, arguments: {target: %s, %sbehaviour: %s}}, ",
				d.tool, pick(w, 3, 3, 3, 3, 1530, 4070), d.Target, amount, d.Behaviour)
		}
		text += "]"
		if depth < 2 {
			one := []action{pick(w, actions...)}
			again := pick(w, actions, one, one, one, slices.Concat(one, newActions()[:1]))
			text += ", denied: [" + step(again, depth+1) + ", {say: Understood.}]"
		}
		return text + "}"
	}
	var yaml strings.Builder
	yaml.WriteString("interval: 1013us\nchunk: 200\nsteps: [{say: Hello.}]\nturns:\n")
	for turn := range scriptedTurns {
		fmt.Fprintf(&yaml, "- when: script %d\n  steps:\n", turn)
		for range pick(w, 1, 2, 2, 3) {
			fmt.Fprintf(&yaml, "  - %s\n", step(newActions(), pick(w, 0, 1, 1)))
		}
		yaml.WriteString("  - say: That was all.\n")
	}
	w.script.yaml = yaml.String()
}

func (w *world) tools() []server.Tool {
	declare := func(name string, effect server.Effect) server.Tool {
		tool := server.NewTool(name, "A tool that keeps count.", effect, func(ctx context.Context, call server.Call, a arguments) (string, error) {
			w.report(lastSource, func() { w.toolStarted(call.ID, action{name, a}) })
			err := behave(ctx, a.Behaviour)
			w.report(lastSource, func() { w.toolEnded(call.ID, err) })
			return "", err
		})
		tool.Target = "target"
		if effect == server.Spends {
			tool.Amount = "amount"
		}
		return tool
	}
	return []server.Tool{declare(look, server.Reads), declare(save, server.Changes), declare(mail, server.Sends), declare(refund, server.Spends)}
}

// lastSource puts a tool's reports after the frames of the same instant.
const lastSource = 1 << 30

const toolTime = 3170 * ms

var errBroken = errors.New("it broke")

// behave returns nil if the tool took effect.
func behave(ctx context.Context, behaviour string) error {
	switch behaviour {
	case broken:
		return errBroken
	case unstoppable:
		time.Sleep(toolTime)
	case slow:
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(toolTime):
		}
	}
	return nil
}
