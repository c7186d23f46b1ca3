# A rule with wildcards cannot be asked for by name, so each stage and table gets a target here.
TARGETS = {
    "generated": expand("results/stages/{scenario}/clean.zip", scenario=SCENARIOS),
    "referenced": expand("results/stages/{scenario}/reference.zip", scenario=SCENARIOS),
    "contaminated": [attacked_file(name, "data") for name in SCENARIOS],
    "filtered": [
        f"results/stages/{name}/kept-{method}.zip"
        for name, scenario in SCENARIOS.items()
        for method in scenario.methods
    ],
    "regressed": expand("results/stages/{scenario}/models.zip", scenario=SCENARIOS),
    "evaluated": expand("results/stages/{scenario}/measurements.csv", scenario=SCENARIOS),
    "tables": expand("results/tables/{table}.csv", table=CATALOGUE.tables),
    "timings": expand("results/timings/{table}.csv", table=CATALOGUE.timings),
    "figures": expand(FIGURE, table=CATALOGUE.names),
    "user_data": [user_files(name) for name in USERS],
    **{name: table_files(name) for name in CLAIMS},
}

for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,
