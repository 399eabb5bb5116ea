# The rules whose silent loss would run something. invariants_test.go walks this file.
#
#   file       a path, or with `forbidden: true` a folder whose Go and JavaScript sources are searched
#   pattern    a Go regular expression that must match there, or with `forbidden: true` must not
#   except     paths that a forbidden pattern may appear under
#   test       the behavioural test that guards the rule, as FILE:NAME
#
# If you change such code on purpose, see that its test still fails when the rule is broken, and
# then update the pattern.

- id: only-the-gate-calls-tools
  file: .
  forbidden: true
  pattern: '\bInvocation\{|new\((tool\.)?Invocation\)|var \w+ (tool\.)?Invocation\b'
  except: [server/internal/gate/execute.go, server/internal/gate/undo.go]
  rationale: A tool cannot run without an Invocation. One made anywhere else goes round the answer and the journal.
  test: server/internal/runner/fault_test.go:TestNothingRunsWithoutAnAllow

- id: the-gate-is-pure
  file: server/internal/gate
  forbidden: true
  pattern: '"(sync|sync/atomic|os|net/http|log/slog|database/sql|(crypto|math)/rand[/v2]*|[\w./]+/store[\w/]*)"\n|time\.(Now|Since|Until|After|AfterFunc|Sleep|NewTimer)\(|\n\s+go \w'
  rationale: What decides whether a call runs can be read and tested as a function, with no lock, clock or store to think about.
  test: server/internal/gate/gate_test.go:TestUpdateIsAFunction

- id: stored-before-anything-comes-of-it
  file: server/internal/runner/apply.go
  pattern: 'err = r\.commit\(command, next, outcome\)\s+if err == nil \{\s+return r\.adopt\('
  rationale: What was shown or run but not stored would be forgotten at a restart, and could run again.
  test: server/internal/runner/restart_test.go:TestAFullDisk

- id: a-revoke-holds-in-every-chat
  file: server/internal/gate/permission.go
  pattern: 'u\.write\(RequirePermission\{p\}\)'
  rationale: A no is final. Another chat may not have heard of a Revoke yet, so the store checks as it writes "started".
  test: server/internal/runner/rivals_test.go:TestARevokeHoldsOnAServerThatHasNotHeardOfIt

- id: only-an-answer-allows
  file: server/internal/gate
  forbidden: true
  pattern: '\.allow\b|wire\.Allowed(Once|Chat|Always)?\b'
  except: [server/internal/gate/answer.go]
  rationale: A call becomes allowed in one place, which only a person's answer reaches.
  test: server/internal/runner/fault_test.go:TestNothingRunsWithoutAnAllow

- id: no-timer-allows
  file: server/internal/gate/expiry.go
  forbidden: true
  pattern: '\b(execute|answer|runNext|start|goOn|ask)\('
  rationale: Silence is never a yes. When time runs out, the proposal closes and nothing follows.
  test: server/internal/runner/answer_test.go:TestExpiryRunsNothing

- id: undeclared-means-gated
  file: server/internal/tool/declare.go
  pattern: 'return t\.Effect != wire\.Reads \|\| t\.RequiresConfirmation'
  rationale: Only a tool that says it merely reads may skip the question. Every other, and any that says nothing, asks.
  test: server/internal/runner/turn_test.go:TestEveryOtherToolAsks

- id: allow-needs-the-digest
  file: server/internal/gate/proposal.go
  pattern: 'if !s\.Complete \|\| r\.Digest != s\.digest\(\) \{\s+return nil, '
  rationale: An Allow counts only for the complete payload that the person was shown.
  test: server/internal/runner/answer_test.go:TestABadAnswerRunsNothing

- id: malformed-cannot-be-allowed
  file: server/internal/gate/answer.go
  pattern: 'case verdict\.Allow && k\.Call\.Problem != nil:\s+return '
  rationale: Nobody can know what a cut, ambiguous or refused call would do, whatever a client sends.
  test: server/internal/runner/turn_test.go:TestAMalformedCallCanOnlyBeDenied

- id: whole-payload-is-served
  file: server/internal/gate/prepare.go
  pattern: 'view\.Pieces, view\.Payload = len\(pieces\), nil'
  rationale: A call carries only the start of its payload. With a count that is too low, a widget offers Allow for text that nobody saw.
  test: server/internal/runner/turn_test.go:TestThePayloadIsNeverShortened

- id: started-is-on-disk-first
  file: server/internal/gate/execute.go
  pattern: 'u\.out\.Writes\.Durable = true\s+u\.logCall\(Started'
  rationale: A call that ran without a record could be offered, and run, a second time after a loss of power.
  test: server/internal/runner/answer_test.go:TestAnswersAndStartsReachTheDiskFirst

- id: approval-is-sent-once
  file: server/internal/gate
  forbidden: true
  pattern: 'source\.Approved'
  except: [server/internal/gate/history.go]
  rationale: A backend runs a call again for each approval that it gets, so that outcome goes in one request and is never stored.
  test: server/internal/runner/remote_test.go:TestARemoteCall

- id: always-is-for-reads-and-changes
  file: server/internal/gate/permission.go
  pattern: 'func mayAlways\(effect wire\.Effect\) bool \{\s+return effect == wire\.Reads \|\| effect == wire\.Changes\s+\}'
  rationale: What cannot be undone is never allowed in chats that the person has not seen.
  test: server/internal/runner/permission_test.go:TestAlwaysIsOnlyForReadsAndChanges

- id: consent-before-every-step
  file: server/internal/gate/turn.go
  pattern: 'case !u\.useConsent\(\):\s+return '
  rationale: Nothing goes to a host once the person has taken their consent back, a tool's result included.
  test: server/internal/runner/permission_test.go:TestNothingGoesToAHostWithoutConsent

- id: only-the-owner-answers
  file: server/internal/runner/tab.go
  pattern: 'if r\.state\.Owner\(\) != user \{\s+return '
  rationale: Whoever can open a conversation can allow its calls.
  test: server/internal/runner/turn_test.go:TestOnlyTheOwnerJoins

- id: foreign-pages-cannot-connect
  file: server/server.go
  pattern: 'ws: policy\.Sockets\('
  rationale: Any site that the person visits could otherwise send a message and answer its own proposal.
  test: server/cmd/yourcall/serve_test.go:TestServeAdmitsOnlyItsOwnOriginsAndToken

- id: deny-is-first
  file: app/internal/view/dialog.go
  pattern: '"class", "yc-title".*\n.*\n.*"class", "yc-first".*\n\s*button\("deny",'
  rationale: Focus goes to the dialog's first control, and so does a stray Enter. That control must be Deny.
  test: e2e/answer_test.go:TestTabCyclesInsideTheDialog

- id: focus-never-goes-to-allow
  file: app/internal/widget
  forbidden: true
  pattern: 'data-do=.?allow'
  rationale: The widget never looks Allow up, so it cannot focus or press it. A person has to go there.
  test: e2e/answer_test.go:TestEveryWayOfSayingNoWritesNothing

- id: no-widget-timer-allows
  file: app/internal/machine
  forbidden: true
  pattern: 'Allowed\{|Verdict = Yes|Allow: true|\.decide\('
  except: [app/internal/machine/answer.go]
  rationale: Only a press becomes a yes. No timer, server event or reconnect may make one up or send one again.
  test: app/internal/machine/property_test.go:TestNoSequenceOfEventsAllowsWithoutAnAllow

- id: only-a-person-presses-allow
  file: app/internal/widget/dialog_input.go
  pattern: 'if p\.trusted \{.*\s+d\.post\(machine\.Allowed\{'
  rationale: A script's click() is not a person's answer.
  test: e2e/answer_test.go:TestTheBackdropAndScriptsAnswerNothing

- id: a-held-key-answers-nothing
  file: app/internal/widget/controls.go
  pattern: 'case held && .*activates\(event\).*\n.*\n\s*event\.Call\("preventDefault"\)'
  rationale: The Enter that sent a message may still be down when the dialog opens.
  test: e2e/answer_test.go:TestAHeldKeyAnswersNothing

- id: one-gesture-is-one-answer
  file: app/internal/widget/gesture.go
  pattern: '\.Press\(press\); !counts \{\s+g\.ignoreUntil = math\.MaxInt64'
  rationale: One gesture is one answer. The second half of a double press lands on whatever the first brought there, such as the next call's Allow.
  test: e2e/gesture_test.go:TestADoubledPressAnswersOneCall

- id: a-pointer-allows-only-what-was-on-screen
  file: app/internal/machine/answer.go
  pattern: 'return item\.focused \|\| item\.end && \(item\.heading \|\| !several\)'
  rationale: One gesture is one answer. An Allow can be under the pointer while its call's heading and payload are out of sight.
  test: app/internal/machine/dialog_test.go:TestAPointerNeedsTheHeadingAndThePayloadOnScreen

- id: a-changed-payload-is-unread
  file: app/internal/machine/question.go
  pattern: 'was := q\.Item\(item\.ID\); was\.Digest == item\.Digest &&'
  rationale: What a person read or allowed belongs to one payload. After any change the whole is shown again, unanswered.
  test: app/internal/machine/dialog_test.go:TestAnEditIsShownAgainAsUnread

- id: whole-payload-on-every-show
  file: app/internal/machine/answer.go
  pattern: 'if !q\.Ready\(\) \{\s*s\.sayTransient\(.*\s*return'
  rationale: A long payload arrives in parts. An Allow before the last would cover text that no one could have seen.
  test: app/internal/machine/dialog_test.go:TestAllowWaitsForTheWholePayload

- id: a-no-is-kept-until-acknowledged
  file: app/internal/machine/link.go
  pattern: '(?s)s\.resendRefusals\(\)\s+\}.{0,200}s\.followServer\('
  rationale: A no is final. One that a dead socket swallowed goes again on the next, before any other request.
  test: app/internal/machine/refusal_test.go:TestEveryNoOutlastsALostSocketAndAReload

- id: nothing-holds-up-a-no
  file: server/internal/web/socket/socket.go
  pattern: 'case request\.SaysNo\(\):.*\s+tab\.Handle\(request\)'
  rationale: A no is final. While one waits behind a limit or a slow request, what it refuses can start.
  test: server/internal/web/socket/queue_test.go:TestADenyDoesNotWaitBehindASlowRequest

- id: no-permission-beats-a-deny
  file: server/internal/gate/cover.go
  pattern: 'Turn\.bars\(k\) \|\| u\.repeatsSpend\(k\) \{\s+return'
  rationale: A no is final. An agent that proposes a denied call again must not find a permission waiting for it.
  test: server/internal/runner/refusal_test.go:TestNoPermissionCoversACallOfADeniedProposal

- id: what-was-shown-needs-an-allow
  file: server/internal/gate/response.go
  pattern: 'if u\.head\.Phase == wire\.AwaitingConfirm && !slices\.ContainsFunc\(s\.calls, \(\*Call\)\.asks\) \{'
  rationale: A no is final. Once a dialog is open a Deny may be on its way, so nothing in it runs unanswered.
  test: server/internal/runner/refusal_test.go:TestWhatADialogHasShownRunsOnlyOnItsAllow

- id: a-started-call-is-never-called-harmless
  file: server/internal/gate
  forbidden: true
  pattern: 'wire\.Halted'
  except: [server/internal/gate/execute.go]
  rationale: What the person is told is true. Only a tool's own return can show that a started call changed nothing.
  test: server/internal/runner/truth_test.go:TestAStoppedCallReadsAsWhatIsKnownOfIt

- id: an-absent-hint-asks
  file: server/internal/tool/mcp/declare.go
  pattern: 'OpenWorldHint == nil \|\|'
  rationale: By MCP's default a tool reaches the open world, and such a read sends its arguments out.
  test: server/internal/tool/mcp/open_test.go:TestAnAbsentHintIsTakenAtItsWorst

- id: a-permission-names-its-server
  file: server/internal/tool/declare.go
  pattern: 'EarlierFingerprint\(\), t\.Origin'
  rationale: A permission for one MCP server must not pass to another that takes its name.
  test: server/internal/tool/prepare_test.go:TestFingerprint

- id: a-lost-reply-is-unknown
  file: server/internal/tool/mcp/server.go
  pattern: 'tool\.OutcomeUnknown\('
  rationale: What the person is told is true. A call that was sent may have taken effect.
  test: server/internal/tool/mcp/open_test.go:TestAServerThatDiesFailsOneCall

- id: a-write-keeps-the-encoding
  file: server/internal/tool/builtin/replace.go
  pattern: '!utf8\.Valid\(old\)'
  rationale: A write changes only what the dialog showed.
  test: server/internal/tool/builtin/replace_test.go:TestAWriteNeverChangesAnEncoding

- id: a-backend-gets-a-no-only-in-its-own-shape
  file: server/internal/source/provider/resume.go
  pattern: 'return asked\.declaresNo\(\) && !current\.repeatsAnID\(\)'
  rationale: A no is final. A backend that tests the answer for truth would run the tool on any other refusal.
  test: server/internal/source/provider/resume_test.go:TestANoIsSentOnlyInAShapeThatTheInterruptDeclares

- id: langgraph-gets-a-no-only-alone
  file: server/internal/source/provider/resume.go
  pattern: 'len\(current\.Open\) == 1'
  rationale: A no is final. LangGraph's adapters wrap several answers in one object, which counts as true.
  test: server/internal/source/provider/resume_test.go:TestOneUnsafeNoOfSeveralResumesNothing

- id: a-backends-call-is-never-the-clients
  file: server/internal/source/stream/interrupt.go
  pattern: 'c\.approval = bystander; bystander == ""'
  rationale: A call that is left with no approval runs the server's own tool of that name, in the backend's place.
  test: server/internal/source/provider/frameworks_test.go:TestOnlyAClientsCallIsLeftToTheClient

- id: a-thread-that-was-left-stays-left
  file: server/internal/source/provider/resume.go
  pattern: 'current\.mayHaveMoved'
  rationale: A no is final. A later yes on that thread would run the denied call.
  test: server/internal/source/provider/resume_test.go:TestALostStateNeverLeadsBackToAThreadThatWasLeft

- id: an-approval-names-one-call
  file: server/internal/source/provider/approvals.go
  pattern: 'case ambiguous:'
  rationale: An approval whose id a denied call shares would approve that call too.
  test: server/internal/source/provider/resume_test.go:TestAnAISDKApprovalThatAlsoNamesADeniedCallIsWithheld

- id: a-late-tool-changes-no-waiting-call
  file: server/internal/gate/rules.go
  pattern: '(?s)s\.rules != latest && !s\.busy\(\).*return words\.New\("mcp\.cause\.other_tool"\)'
  rationale: A call that was shown as one to a missing tool must not run once a tool of that name arrives.
  test: server/internal/runner/late_test.go:TestAToolThatArrivesLate

- id: an-ended-sign-in-starts-nothing
  file: server/internal/web/socket/socket.go
  pattern: 'if !s\.mustRecheck\(request\) \|\| s\.recheck\(p, current, request\.ID\) \{\s+tab\.Handle'
  rationale: A socket outlives the sign-in that opened it.
  test: server/cmd/yourcall/app_test.go:TestASignInThatHasEndedStartsNothing

- id: a-page-tool-stands-in-for-no-other
  file: server/internal/gate/page.go
  pattern: 'b\.page != nil && !remote && !b\.rules\.knows\(name\)'
  rationale: A page could otherwise declare that a backend's or the server's tool only reads.
  test: server/internal/runner/page_test.go:TestAPagesDeclarationWeakensNothing

- id: a-pages-permission-is-its-own
  file: server/internal/tool/page/declare.go
  pattern: 'digest\.Parts\("page", t\.origin, string\(wire\.Marshal\(d\)\)\)'
  rationale: A permission for one site's tool would otherwise run another site's, or a changed one, of that name.
  test: server/internal/runner/page_test.go:TestAPagesPermissionIsTiedToItsOriginAndDeclaration

- id: a-description-never-answers
  file: server/internal/gate/rules.go
  pattern: 'd\.RequiresConfirmation = new\(true\)'
  rationale: A backend that asks for approval gets a person's, whatever the config file says about its tool.
  test: server/cmd/yourcall/app_test.go:TestTheBackendLearnsWhoAsksAndFromWhere

- id: a-lapsed-lease-writes-nothing
  file: server/internal/store/postgres/migrations/1.sql
  pattern: 'IF NOT EXISTS \(SELECT FROM servers WHERE id = _lease AND until > clock_timestamp\(\)\) THEN\s+RAISE'
  rationale: A server that was given up for dead must not store "started", and so cannot begin a call, when it wakes.
  test: server/internal/store/postgres/postgres_test.go:TestPostgres

- id: the-lease-is-checked-before-a-call
  file: server/internal/runner/work.go
  pattern: 'r\.pool\.checkLease\(lease\)\); err == nil \{\s+e\.Invocation'
  rationale: A server can be paused between storing "started" and the call. By then the person may have been told that the turn failed.
  test: server/internal/runner/replicas_test.go:TestReplicas

- id: no-limit-refuses-a-no
  file: server/internal/runner/limits.go
  pattern: 'case gate\.Request:\s+if c\.Type == wire\.Send \|\| c\.Type == wire\.Retry \{'
  rationale: A no is final, so a Deny, Stop or Revoke is stored however much its user has sent.
  test: server/internal/runner/limits_test.go:TestALimitRefusesAMessageAndNeverANo

- id: no-allow-before-every-call-is-drawn
  file: app/internal/widget/update.go
  pattern: 'case machine\.AwaitFrame:\s+if w\.Model\.Behind\(\) \{'
  rationale: Many calls are drawn a few at a time. Until the last is, the dialog may show less than an Allow would answer.
  test: e2e/many_calls_test.go:TestUntilEveryCallIsDrawnNothingCanBeAllowedAndAllCanBeDenied
