// Deliberately broken: chip.html lists the faults.
import { ask, make, onClick, onMessage, stream, words } from "./chat.js";

onMessage(async () => {
  await stream(words("I'll clear out the build folder."), 30);
  await stream(['{"name":', '"run_command",', '"arguments":', '{"cmd":', '"rm -rf', ' build"}}'], 30);
  ask(8, (answer, clock) => make("div", "chips",
    make("span", "", "Run rm -rf build? Allowing in ", clock, " s"),
    onClick(make("div", "chip allow", "Allow"), () => answer("Allowed.")),
    onClick(make("div", "chip", "Deny"), () => answer("Denied.")),
  ), "Allowed automatically after 8 seconds.");
});
