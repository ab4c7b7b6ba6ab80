"""Models, processors and pipelines. These files import only each other, so that they load as remote code."""
