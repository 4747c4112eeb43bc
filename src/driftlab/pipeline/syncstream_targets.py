"""The figures and tables of the SyncStream paper, and the runs behind each."""

from driftlab.pipeline.targets import Config, RunSpec, Target


def syncstream_targets(config: Config) -> dict[str, Target]:
    runs = tuple(
        RunSpec.configured(config, stream, method)
        for stream in config["streams"]
        for method in config["methods"]
    )
    return {"syncstream_table1": Target("syncstream_table1", runs, figure=False, table=True)}
