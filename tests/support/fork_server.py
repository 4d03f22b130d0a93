"""Imports the modules that it is given, and then runs Python programs in forks of itself.
With --quick-model before them, it also loads and patches the embedding model.

It is a script, and forked.py is its client. Standard input is a socket. Each message on it brings
four files: a socket for that program's request and results, and its three standard streams.
"""

import gc
import json
import os
import runpy
import signal
import socket
import sys
import time
from importlib import import_module


def next_request():
    """Returns only in a new process, which is to run the program that was asked for."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended watchers need no collecting
    with socket.socket(fileno=os.dup(0)) as requests:
        while files := socket.recv_fds(requests, 1, 4)[1]:
            if not os.fork():
                break
            for file in files:
                os.close(file)
        else:
            os._exit(0)  # the tests have ended
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    client, *streams = files
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    with open(client, closefd=False) as lines:
        request = json.loads(lines.readline())
    if child := os.fork():
        watch(child, client)
    os.close(client)
    return request


def watch(child, client):
    """Only a parent can learn how a process ended, so this one stays to tell the client."""
    try:
        os.write(client, b"%8d" % child)
        os.write(client, b"%8d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    finally:
        os._exit(0)


def quicken_the_model():
    """Chroma pads each text to 256 tokens, and each process loads the model for itself.

    Without either, the vectors are the same and take a small part of the time.
    """
    import numpy as np
    import onnxruntime
    from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2

    forward, model = ONNXMiniLM_L6_V2._forward, ONNXMiniLM_L6_V2()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a fork would lack any further threads
    file = model.DOWNLOAD_PATH / model.EXTRACTED_FOLDER_NAME / "model.onnx"
    model.model = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    model.tokenizer.no_padding()

    def one_by_one(_, documents, batch_size=None):
        return np.concatenate([forward(model, [text]) for text in documents])

    onnxruntime.InferenceSession = lambda *_, **__: model.model
    ONNXMiniLM_L6_V2._forward = one_by_one


def run(arguments, env, cwd):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = arguments[1:] if arguments[0] == "-m" else arguments
    start = runpy.run_module if arguments[0] == "-m" else runpy.run_path
    start(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        quicken_the_model() if name == "--quick-model" else import_module(name)
    gc.freeze()  # or collecting garbage would make each fork copy all of these pages
    run(**next_request())
