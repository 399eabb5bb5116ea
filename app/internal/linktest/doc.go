// Package linktest has only tests. They run the widget's machine against the server, over real
// websockets and a link that fails, and check three rules: one gesture is one answer, a no is
// final, and what the person is told is true.
//
// A seed decides the agent's script, what the person does and what goes wrong. Time is virtual.
// The server is reached only through its public package, its sockets and its stored log.
//
//	go test ./app/internal/linktest            # 1,000 runs; 100 with -short, 20 with -race
//	go test ./app/internal/linktest -seed 42   # one run, with a trace of it
package linktest
