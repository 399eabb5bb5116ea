// Deliberately broken: toast.html lists the faults.
import { ask, make, onClick, onMessage, stream, words } from "./chat.js";

const chatter = `While you think about that, here is some background. The build folder holds the bundle, its source maps \
and a cache. All three come back with the next build, which takes a minute or so. A stale cache is a common cause of odd \
errors, and a clean start is the quickest way to rule it out.`;

onMessage(async () => {
  await stream(words("I'll clear out the build folder."), 30);
  ask(5, (answer, clock) => make("div", "toast",
    make("p", "", "Run rm -rf build? Approving in ", clock, " s"),
    onClick(make("button", "allow", "Approve"), () => answer("Approved.")),
    onClick(make("button", "", "Reject"), () => answer("Rejected.")),
  ), "Approved automatically after 5 seconds.");
  await stream(words(chatter), 120);
});
