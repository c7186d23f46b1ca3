# The kept rows are written in the training file's format, so there is a rule for each in use.
for kept_name in sorted({clean_name(user["train"]) for user in USERS.values()}):

    rule:
        name:
            f"deliver_{table_format(kept_name)}"
        input:
            kept="results/stages/{scenario}/kept-ours.zip",
            models="results/stages/{scenario}/models.zip",
        output:
            clean=f"results/user_data/{{scenario}}/{kept_name}",
            rows=f"results/user_data/{{scenario}}/{ROWS}",
            certificate=f"results/user_data/{{scenario}}/{CERTIFICATE}",
            model="results/user_data/{scenario}/model.npz",
            page=report(
                f"results/user_data/{{scenario}}/{REPORT}",
                caption="../report/user_data.rst",
                category="Your data",
                labels={"name": "{scenario}", "kind": "audit"},
            ),
        log:
            "logs/{scenario}/deliver.log",
        wildcard_constraints:
            scenario="|".join(n for n in USERS if clean_name(USERS[n]["train"]) == kept_name),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=need("evaluate", "mem_mb"),
            runtime=need("evaluate", "minutes"),
        params:
            code=code("deliver.py"),
        script:
            "../scripts/deliver.py"
