// Passes OpenClaw's tool calls to `guardian hook agent`, in the form of Claude Code's hooks. It judges nothing.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

// `guardian init --agent openclaw` writes this file.
const [program, ...programArguments] = JSON.parse(readFileSync(new URL("command.json", import.meta.url), "utf8"));
// OpenClaw blocks a call whose handler takes 15 seconds.
const TIMEOUT_MS = 10_000;
const matcher = ["write", "edit", "apply_patch", "exec", "process"];
// What Guardian said before a call waits here for that call's result, since only a result reaches the model.
// It is global because OpenClaw may load this module once for hooks and again for results.
const toTell = (globalThis[Symbol.for("memory-guardian.toTell")] ??= new Map());

function toolOf({ toolName, params }) {
  const file_path = params.path ?? params.file_path;
  if (toolName === "write") return { tool_name: "Write", tool_input: { file_path, content: params.content } };
  if (toolName === "apply_patch") return { tool_name: "apply_patch", tool_input: { command: params.input } };
  if (toolName !== "edit") return { tool_name: "Bash", tool_input: {} };
  const edits = (params.edits ?? [params]).map((edit) => ({ old_string: edit.oldText, new_string: edit.newText }));
  return { tool_name: "MultiEdit", tool_input: { file_path, edits } };
}

export default {
  id: "memory-guardian",
  register(api) {
    // Guardian's answer. Whatever goes wrong, it is empty, and the agent goes on.
    function ask(hook_event_name, context, describe = () => ({})) {
      return new Promise((resolve) => {
        const cwd = api.runtime.agent.resolveAgentWorkspaceDir(api.config, context?.agentId ?? "main");
        const payload = JSON.stringify({ hook_event_name, cwd, session_id: context?.sessionId, ...describe() });
        const options = { timeout: TIMEOUT_MS, maxBuffer: 256 * 1024 * 1024 };
        const child = execFile(program, programArguments, options, (_error, stdout) => resolve(stdout));
        child.stdin.on("error", () => {}).end(payload);
      })
        .then((stdout) => JSON.parse(stdout).hookSpecificOutput)
        .catch(() => ({}));
    }

    api.on(
      "before_tool_call",
      async (event, context) => {
        const answer = await ask("PreToolUse", context, () => ({ ...toolOf(event), tool_use_id: event.toolCallId }));
        if (answer.additionalContext) toTell.set(event.toolCallId, answer.additionalContext);
        if (answer.permissionDecision === "deny") return { block: true, blockReason: answer.permissionDecisionReason };
        if (answer.updatedInput) return { params: { ...event.params, content: answer.updatedInput.content } };
      },
      { matcher },
    );

    api.registerAgentToolResultMiddleware(
      async ({ toolCallId, result }, context) => {
        const after = await ask("PostToolBatch", context);
        const text = [toTell.get(toolCallId), after.additionalContext].filter(Boolean).join("\n");
        toTell.delete(toolCallId);
        if (text) return { result: { ...result, content: [...result.content, { type: "text", text }] } };
      },
      { runtimes: ["openclaw"], matcher },
    );

    api.on("heartbeat_prompt_contribution", async (event) => {
      const text = (await ask("Heartbeat", event)).additionalContext;
      if (text) return { appendContext: text };
    });
  },
};
