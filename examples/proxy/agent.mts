// One turn of an agent on the AI SDK, which continues from history.json: tsx agent.mts PROMPT
// With CTXJEV_URL set to the address of `ctxjev serve`, it is compacted and can recall.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { type ModelMessage, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const proxy = process.env.CTXJEV_URL;
const anthropic = createAnthropic({ baseURL: proxy && `${proxy}/v1` });
const recall = proxy
  ? await createMCPClient({ transport: { type: "http", url: `${proxy}/ctxjev/mcp` } })
  : undefined;

const read = tool({
  description: "Read a file.",
  inputSchema: z.object({ path: z.string() }),
  execute: async ({ path }) => readFileSync(path, "utf8"),
});

const messages: ModelMessage[] = existsSync("history.json")
  ? JSON.parse(readFileSync("history.json", "utf8"))
  : [];
messages.push({ role: "user", content: process.argv[2] });

const turn = streamText({
  model: anthropic("claude-sonnet-4-6"),
  messages,
  tools: { read, ...(await recall?.tools()) },
  stopWhen: stepCountIs(200),
});
for await (const text of turn.textStream) process.stdout.write(text);

writeFileSync("history.json", JSON.stringify([...messages, ...(await turn.responseMessages)]));
await recall?.close();
