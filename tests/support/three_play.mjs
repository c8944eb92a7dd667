// Plays a clip of each GLB or FBX, and writes FILE.points: each skinned vertex at rest, and then posed.
import fs from "node:fs";

globalThis.self = globalThis.window = globalThis;
const three = "../../.tools/node_modules/three";
const { AnimationMixer, Texture, TextureLoader, Vector3 } = await import(`${three}/build/three.module.js`);
const { FBXLoader } = await import(`${three}/examples/jsm/loaders/FBXLoader.js`);
const { GLTFLoader } = await import(`${three}/examples/jsm/loaders/GLTFLoader.js`);
TextureLoader.prototype.load = () => new Texture();

const [clip, seconds, ...files] = process.argv.slice(2);
for (const file of files) {
  const bytes = new Uint8Array(fs.readFileSync(file)).buffer;
  const loaded = file.endsWith(".fbx") ? new FBXLoader().parse(bytes, "") : await new GLTFLoader().parseAsync(bytes, "");
  const scene = loaded.scene ?? loaded;
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(loaded.animations.find((each) => each.name === clip)).play();
  mixer.setTime(Number(seconds));
  scene.updateMatrixWorld(true);
  const mesh = scene.getObjectByProperty("isSkinnedMesh", true);
  const rest = mesh.geometry.attributes.position;
  const points = new Float32Array(6 * rest.count);
  const point = new Vector3();
  for (let index = 0; index < rest.count; index++) {
    point.fromBufferAttribute(rest, index).toArray(points, 6 * index);
    mesh.localToWorld(mesh.getVertexPosition(index, point)).toArray(points, 6 * index + 3);
  }
  fs.writeFileSync(`${file}.points`, points);
}
