// Gathers citations from several modes at once, keeps only their pinned refs, and reads them later.
//
//   node citations.ts gather "why did we drop redis" Redis billing-api > refs.txt
//   node citations.ts resolve < refs.txt

import { text } from "node:stream/consumers";
import createClient from "openapi-fetch";
import type { components, paths } from "./gateway.d.ts";

type Problem = components["schemas"]["Problem"];

const gateway = createClient<paths>({
  baseUrl: process.env.MEMPALACE_GATEWAY_URL,
  headers: { Authorization: `Bearer ${process.env.MEMPALACE_GATEWAY_TOKEN}` },
});

function answered<Envelope>(reply: { data?: Envelope | string; error?: Problem }): Envelope {
  // Only a request for Markdown gets a string.
  if (reply.data && typeof reply.data !== "string") return reply.data;
  throw new Error(reply.error?.detail ?? "Something other than the gateway answered.");
}

async function gather(question: string, phrase: string, entity: string): Promise<void> {
  const view = "preview"; // the smaller views give `pin`
  const [byMeaning, byText, facts] = await Promise.all([
    gateway.POST("/v1/semantic", { body: { query: question, view } }).then(answered),
    gateway.POST("/v1/verbatim", { body: { query: phrase, view } }).then(answered),
    gateway.POST("/v1/entity", { body: { entity, view } }).then(answered),
  ]);
  const evidence = facts.results.flatMap((fact) => fact.evidence ?? []);
  const drawers = [...byMeaning.results, ...byText.results, ...evidence];
  for (const ref of new Set(drawers.map(({ ref, pin }) => `${ref}@${pin}`))) console.log(ref);
}

async function resolve(ref: string): Promise<void> {
  const reply = await gateway.POST("/v1/recall", { body: { ref } });
  if (reply.error?.code === "drawer_not_found") return console.log(`${ref}: gone\n`);
  const { notices, results } = answered(reply);
  // A notice, drawer_moved or drawer_changed, says that the file has been mined again.
  const state = notices.map((notice) => notice.code).join(", ") || "unchanged";
  console.log(`${ref}: ${state}\n${JSON.stringify(results[0].text)}\n`);
}

const [command, question, phrase, entity] = process.argv.slice(2);
if (command === "gather" && entity) {
  await gather(question, phrase, entity);
} else if (command === "resolve") {
  for (const ref of (await text(process.stdin)).match(/\S+/g) ?? []) await resolve(ref);
} else {
  console.error("Usage: citations.ts gather QUESTION PHRASE ENTITY, or citations.ts resolve");
  process.exitCode = 2;
}
