from tests.engine.upkeep.sync.machines import drive, git_config, pair

__all__ = ["drive", "git_config", "pair"]
