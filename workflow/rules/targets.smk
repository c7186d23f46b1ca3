# A rule with wildcards cannot be asked for by name, so each stage, table and scenario gets a target.
TARGETS = {
    "generated": [stage_files(name, "clean") for name in SCENARIOS],
    "referenced": [stage_files(name, "reference") for name in SCENARIOS],
    "contaminated": [attacked_files(name, "input") for name in SCENARIOS],
    "filtered": [
        stage_files(name, f"kept-{method}")
        for name in SCENARIOS
        for method in SCENARIOS[name].methods
    ],
    "regressed": [stage_files(name, "predictions") for name in SCENARIOS],
    "evaluated": expand("results/stages/{scenario}/measurements.csv", scenario=SCENARIOS),
    "tables": expand("results/tables/{table}.csv", table=REPRODUCIBLE),
    "timings": [f"results/timings/{name}.csv" for name in NAMES if TABLES[name].timed],
    "figures": expand(FIGURE, table=NAMES),
    "user_data": [user_files(name) for name in USERS],
    **{name: table_files(name) for name in TABLES},
}
OWN_FILES = {name: f"results/stages/{name}/measurements.csv" for name in SCENARIOS}
OWN_FILES |= {name: user_files(name) for name in USERS}
# A name that a rule or table has already stays theirs.
TAKEN = {"all", *(defined.name for defined in workflow.rules)}
TARGETS = {name: files for name, files in OWN_FILES.items() if name not in TAKEN} | TARGETS

for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,
