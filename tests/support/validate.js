// Prints the Khronos validator's errors and warnings for each file, as one JSON object.
const fs = require("fs");
const path = require("path");
const validator = require(path.join(__dirname, "..", "..", ".tools", "node_modules", "gltf-validator"));

(async () => {
  const found = {};
  for (const file of process.argv.slice(2)) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    found[file] = report.issues.messages.filter((m) => m.severity < 2).map((m) => `${m.code} ${m.pointer}`);
  }
  console.log(JSON.stringify(found));
})();
