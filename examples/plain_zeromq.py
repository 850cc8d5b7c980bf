"""A whole client with only pyzmq and msgpack. Usage: plain_zeromq.py [ENDPOINT]"""

import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.conflate = True  # keep only the newest message
socket.subscribe(b"")
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5556")

while (message := msgpack.unpackb(socket.recv()))["status"] != "ended":
    for face in message["faces"]:
        x, y = face["landmarks"][30]
        print(f"face {face['id']}: nose at ({x:.0f}, {y:.0f})")
