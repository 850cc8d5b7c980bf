// Print each face's pose. Usage: npm install && node client.mjs [ENDPOINT]
import { decode } from "@msgpack/msgpack";
import { Subscriber } from "zeromq";

const socket = new Subscriber({ conflate: true }); // keep only the newest message
socket.subscribe();
socket.connect(process.argv[2] ?? "tcp://127.0.0.1:5556");

for await (const [frame] of socket) {
  const message = decode(frame);
  if (message.status === "ended") break;
  for (const { id, pose, signals } of message.faces) {
    console.log(`face ${id}: yaw ${pose.yaw.toFixed(1)}, smile ${signals.smile}`);
  }
}
socket.close();
