"""Join several publishers into one endpoint. Usage: proxy.py BIND PUBLISHER..."""

import sys

import zmq

context = zmq.Context()
publishers, subscribers = context.socket(zmq.XSUB), context.socket(zmq.XPUB)
subscribers.bind(sys.argv[1])
for endpoint in sys.argv[2:]:
    publishers.connect(endpoint)
zmq.proxy(publishers, subscribers)
