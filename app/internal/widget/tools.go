package widget

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// Tool is a tool that the page runs itself.
type Tool struct {
	// Declaration is a wire.PageTool, as JSON.
	Declaration string
	// Checked is called with "" each time that the server takes the tool, or once with why it is dropped.
	Checked func(problem string)
	// Run starts a call. Done must be called later, and not from within Run.
	Run func(arguments string, done func(text string, failed bool)) (abort func())

	declared wire.PageTool
}

// pageTools keeps the server's list of this page's tools up to date, and runs their calls. What goes
// wrong is the developer's to hear, so none of it passes through the machine.
type pageTools struct {
	tools []Tool
	// socket is the one that had the latest snapshot.
	socket *socket
	// registering means that a Register waits for its answer, and outdated that tools has changed since.
	registering, outdated bool
	// started has the ID of each call that was ever run here, and running those that have not returned.
	started map[string]bool
	running map[string]func()
}

func (p *pageTools) set(tools []Tool) {
	p.tools, p.outdated = nil, true
	for _, tool := range tools {
		var wrong *json.UnmarshalTypeError
		switch err := json.Unmarshal([]byte(tool.Declaration), &tool.declared); {
		case errors.As(err, &wrong):
			tool.Checked(wrong.Field + " has the wrong type")
		case err != nil:
			tool.Checked("the declaration is not JSON")
		case len(tool.Declaration) > wire.MaxPageToolBytes:
			tool.Checked("the declaration is over 256 KB")
		default:
			p.tools = append(p.tools, tool)
		}
	}
	if p.socket != nil && !p.registering {
		p.register(0, len(p.tools))
	}
}

// connected tells a new socket of the tools. Resume sends what has waited for the socket: of that,
// each no goes first, and the rest once the server knows the tools.
func (p *pageTools) connected(s *socket, resume func()) {
	p.socket, p.registering, s.holding = s, true, true
	if resume(); p.socket != s {
		return
	}
	if len(p.tools) > 0 {
		p.register(0, len(p.tools))
	} else {
		p.finish()
	}
}

// disconnected aborts the calls that run, since their turn has ended and no Stop can reach them.
func (p *pageTools) disconnected() {
	running := p.running
	p.socket, p.running = nil, nil
	for _, abort := range running {
		abort()
	}
}

// register sends the first count tools, of which the server has taken the first good. It rejects a
// list as a whole, so after a rejection the list grows by one tool at a time, to find the bad ones.
func (p *pageTools) register(good, count int) {
	request := wire.Request{Type: wire.Register}
	for _, tool := range p.tools[:count] {
		request.Tools = append(request.Tools, tool.declared)
	}
	p.registering, p.outdated, p.socket.holding = true, false, true
	p.socket.call(request, func(answer wire.Event) {
		switch {
		case p.outdated:
			p.register(0, len(p.tools))
		case answer.Problem == nil || count == good:
			for _, tool := range p.tools[good:count] {
				tool.Checked("")
			}
			if count < len(p.tools) {
				p.register(count, count+1)
			} else {
				p.finish()
			}
		case count > good+1:
			p.register(good, good+1)
		default:
			// The caller names the tool itself.
			p.tools[good].Checked(strings.TrimPrefix(answer.Problem.Text, "tool "+strconv.Quote(p.tools[good].declared.Name)+": "))
			p.tools = slices.Concat(p.tools[:good], p.tools[count:])
			p.register(good, len(p.tools))
		}
	})
}

func (p *pageTools) finish() {
	p.registering = false
	p.socket.release()
}

// run runs a call that the server has allowed. Its result goes out on the same socket, or not at all.
func (p *pageTools) run(call wire.PageCall) {
	if p.started[call.ID] || p.socket == nil {
		return
	}
	if p.started == nil {
		p.started = map[string]bool{}
	}
	if p.running == nil {
		p.running = map[string]func(){}
	}
	done := func(text string, failed bool) {
		if p.running[call.ID] == nil {
			return
		}
		delete(p.running, call.ID)
		if mark := "\n[The rest was cut.]"; len(text) > wire.MaxPageResultBytes {
			text = strings.ToValidUTF8(text[:wire.MaxPageResultBytes-len(mark)], "") + mark
		}
		p.socket.call(wire.Request{Type: wire.Result, Call: call.ID, Text: text, Failed: failed}, func(wire.Event) {})
	}
	p.started[call.ID], p.running[call.ID] = true, func() {}
	for _, tool := range p.tools {
		if tool.declared.Name == call.Tool {
			p.running[call.ID] = tool.Run(call.Arguments, done)
			return
		}
	}
	done("The page no longer has this tool.", true)
}

func (p *pageTools) abort(call wire.PageCall) {
	if abort := p.running[call.ID]; abort != nil {
		abort()
	}
}
