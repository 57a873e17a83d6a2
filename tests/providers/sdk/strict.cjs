// OpenAI's own strict transform must take each strict schema in a corpus file, and find nothing to change.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { toStrictJsonSchema } = require("openai/lib/transform");

assert.throws(() => toStrictJsonSchema({ type: "object", properties: { a: true }, required: ["a"] }));

const schemas = JSON.parse(readFileSync(process.argv[2], "utf8"))
  .exports.filter(({ provider, strict }) => strict && provider.startsWith("openai"))
  .flatMap(({ tools }) => tools.map((tool) => (tool.function ?? tool).parameters));
assert.ok(schemas.length > 0);
for (const schema of schemas) {
  assert.deepEqual(toStrictJsonSchema(structuredClone(schema)), schema);
}
console.log(`OpenAI's strict transform left ${schemas.length} schemas unchanged.`);
