// Plays a clip of each GLB, and writes FILE.babylon: each skinned vertex at rest, and then posed.
const fs = require("node:fs");

// Babylon.js fetches decoders and textures from its own servers when a file needs them. Here that is a failure.
function refuse() {
  console.error("Babylon.js asked for the network.");
  process.exit(1);
}
globalThis.fetch = refuse;
globalThis.XMLHttpRequest = globalThis.WebSocket = refuse;
require("node:net").Socket.prototype.connect = refuse;

const babylon = require("../../.tools/node_modules/babylonjs");
require("../../.tools/node_modules/babylonjs-loaders/babylon.glTF2FileLoader.js");
babylon.Logger.LogLevels = babylon.Logger.ErrorLogLevel;

async function play(file, name, seconds) {
  const scene = new babylon.Scene(new babylon.NullEngine());
  scene.useRightHandedSystem = true;
  const options = { pluginExtension: ".glb", pluginOptions: { gltf: { animationStartMode: 0 } } };
  const loaded = await babylon.ImportMeshAsync(new Uint8Array(fs.readFileSync(file)), scene, options);
  const clip = loaded.animationGroups.find((each) => each.name === name);
  clip.start();
  clip.goToFrame(seconds * clip.targetedAnimations[0].animation.framePerSecond);
  for (const node of loaded.transformNodes) node.computeWorldMatrix(true);
  const points = [];
  for (const mesh of loaded.meshes.filter((each) => each.skeleton)) {
    mesh.skeleton.prepare(true);
    const [rest, posed, world] = [mesh.getPositionData(), mesh.getPositionData(true, true), mesh.computeWorldMatrix(true)];
    for (let at = 0; at < rest.length; at += 3) {
      const point = babylon.Vector3.TransformCoordinates(babylon.Vector3.FromArray(posed, at), world);
      points.push(rest[at], rest[at + 1], rest[at + 2], point.x, point.y, point.z);
    }
  }
  fs.writeFileSync(`${file}.babylon`, new Float32Array(points));
}

const [clip, seconds, ...files] = process.argv.slice(2);
Promise.all(files.map((file) => play(file, clip, Number(seconds)))).then(() => process.exit(0));
