// Connects OpenCode to Afterword. `afterword setup` writes this file, and `afterword uninstall` removes it.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const INSTALLED = {};

export const Afterword = async ({ client, directory }) => {
  const parents = new Map(); // of each session that has been met; null for a conversation of its own
  const fresh = new Set(); // sessions that began in this process
  const started = new Set();
  const held = new Map(); // context that waits for a tool's result, by call, or for any next chance, by session
  let background = Promise.resolve();

  async function parentOf(id) {
    if (!parents.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => null);
      parents.set(id, found?.data?.parentID ?? null);
    }
    return parents.get(id);
  }

  // Whatever goes wrong here, OpenCode goes on as if there were no plugin.
  async function ask(event, session, fields = {}) {
    try {
      const { command: [program, ...words], tools } = INSTALLED.hooks[event];
      if (tools && !tools.includes(fields.tool_name)) return {};
      const parent = await parentOf(session);
      const payload = {
        session_id: parent ?? session,
        agent_id: parent ? session : "",
        cwd: directory,
        transcript_path: join(INSTALLED.database, session),
        shows_notices: !process.argv.includes("run"),
        ...fields,
      };
      const output = await new Promise((resolve) => {
        const hook = execFile(program, words, { timeout: 10000, windowsHide: true }, (_, text) => resolve(text));
        hook.stdin.on("error", () => {});
        hook.stdin.end(JSON.stringify(payload));
      });
      const reply = JSON.parse(output || "{}");
      if (reply.systemMessage) {
        client.tui.showToast({ body: { message: reply.systemMessage, variant: "info", duration: 10000 } }).catch(() => {});
      }
      return reply;
    } catch {
      return {};
    }
  }

  function take(key) {
    const context = held.get(key);
    held.delete(key);
    return context;
  }

  const joined = (...texts) => texts.filter(Boolean).join("\n\n");

  return {
    async config(config) {
      if (!existsSync(INSTALLED.server.command[0])) return;
      config.mcp ??= {};
      const own = config.mcp.afterword;
      config.mcp.afterword = { ...INSTALLED.server, ...own, environment: { ...INSTALLED.server.environment, ...own?.environment } };
    },

    async event({ event: { type, properties } }) {
      if (type === "session.created") {
        fresh.add(properties.info.id);
        parents.set(properties.info.id, properties.info.parentID ?? null);
      } else if (type === "session.idle") {
        background = background.then(() => ask("Stop", properties.sessionID));
      } else if (type === "session.compacted") {
        background = background.then(async () => {
          const reply = await ask("SessionStart", properties.sessionID, { source: "compact" });
          held.set(properties.sessionID, reply.context);
        });
      }
    },

    async "chat.message"({ sessionID, agent }, { parts }) {
      await background;
      const isNew = !started.has(sessionID);
      started.add(sessionID);
      const contexts = [take(sessionID)];
      if (await parentOf(sessionID)) {
        if (isNew) contexts.push((await ask("SubagentStart", sessionID, { agent_type: agent })).context);
      } else {
        const source = fresh.has(sessionID) ? "startup" : "resume";
        if (isNew) contexts.push((await ask("SessionStart", sessionID, { source })).context);
        const prompt = joined(...parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text));
        contexts.push((await ask("UserPromptSubmit", sessionID, { prompt })).context);
      }
      const text = joined(...contexts);
      const last = parts.at(-1);
      // Parts are ordered by id. A synthetic one reaches the model, and is not shown as the person's words.
      if (text && last) parts.push({ id: `${last.id}a`, sessionID, messageID: last.messageID, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const reply = await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (reply.refusal) throw new Error(reply.refusal);
      if (reply.context) held.set(callID, reply.context);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      // An MCP tool's result has another shape.
      if (typeof result?.output !== "string") return;
      const reply = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response: result });
      result.output = joined(result.output, take(sessionID), take(callID), reply.context);
    },

    async "experimental.session.compacting"({ sessionID }) {
      await ask("PreCompact", sessionID);
    },

    async dispose() {
      await background;
      await Promise.all([...started].filter((id) => !parents.get(id)).map((id) => ask("SessionEnd", id)));
    },
  };
};
