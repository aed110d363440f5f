from lightgbm.basic import _ConfigAliases

from succpred.runtime import lightgbm_main_names


def test_the_table_has_every_name_of_the_installed_lightgbm():
    theirs = _ConfigAliases._get_all_param_aliases()
    expected = {alias: name for name, aliases in theirs.items() for alias in aliases}
    assert expected.items() <= lightgbm_main_names().items()
