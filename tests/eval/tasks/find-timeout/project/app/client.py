from urllib.request import urlopen

from app.settings import load


def download(url, stage):
    return urlopen(url, timeout=load(stage)["read_timeout_ms"] / 1000)


def upload(url, body, stage):
    return urlopen(url, data=body, timeout=load(stage)["write_timeout_ms"] / 1000)
