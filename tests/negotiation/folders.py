"""One small model-written scenario, in each format. At Beach and 2 nights, Ana gets 0.8 and Ben 0.35."""

import io
import json
import zipfile

OUTCOME = {"Place": "Beach", "Nights": 2}
PEOPLE = {"Ana": (0.6, 1, 0.25, 0, 0.5), "Ben": (0.3, 0, 1, 1, -0.5)}


def genius():
    def issues(beach="", hills="", line=""):
        return f"""<issue index="1" name="Place" type="discrete">
            <item index="1" value="Beach" {beach}/><item index="2" value="Café hills" {hills}/></issue>
            <issue index="2" name="Nights" type="integer" lowerbound="1" upperbound="3">{line}</issue>"""

    files = {
        "trip.xml": f"<negotiation_template><utility_space>{issues()}</utility_space></negotiation_template>"
    }
    for name, (weight, beach, hills, offset, slope) in PEOPLE.items():
        line = f'<evaluator ftype="linear" offset="{offset}" slope="{slope}"/>'
        files[f"trip_{name}.xml"] = f"""<utility_space>
            {issues(f'evaluation="{beach * 8}"', f'evaluation="{hills * 8}"', line)}
            <weight index="1" value="{weight}"/><weight index="2" value="{1 - weight}"/>
            <reservation value="0.2"/><discount_factor value="0.9"/></utility_space>"""
    return files


def geniusweb():
    values = {
        "Place": {"values": ["Beach", "Café hills"]},
        "Nights": {"range": {"low": 1, "high": 3, "step": 1}},
    }
    files = {"trip.json": json.dumps({"name": "trip", "issuesValues": values})}
    for name, (weight, beach, hills, offset, slope) in PEOPLE.items():
        line = {"lowValue": 1, "lowUtility": offset, "highValue": 3, "highUtility": offset + 2 * slope}
        space = {
            "domain": {"issuesValues": values},
            "issueWeights": {"Place": weight, "Nights": 1 - weight},
            "issueUtilities": {
                "Place": {"discreteutils": {"valueUtilities": {"Beach": beach, "Café hills": hills}}},
                "Nights": {"numberutils": line},
            },
        }
        files[f"trip_{name}.json"] = json.dumps({"LinearAdditiveUtilitySpace": space})
    return files


def negmas():
    files = {
        "trip.yml": """issues:
            - {name: Place, type: CategoricalIssue, values: [Beach, Café hills]}
            - {name: Nights, type: ContiguousIssue, values: [1, 3]}""",
        "_info.yaml": "title: A trip\nshort_description: Plan it.\nhints: {Ana: SECRET-HINT}",
    }
    for name, (weight, beach, hills, offset, slope) in PEOPLE.items():
        files[f"trip_{name}.yml"] = f"""
            type: LinearAdditiveUtilityFunction
            reserved_value: 0.2
            weights: [{weight}, {1 - weight}]
            values:
            - {{type: TableFun, mapping: {{Beach: {beach}, Café hills: {hills}}}}}
            - {{type: AffineFun, slope: {slope}, bias: {offset - slope}}}"""
    return files


def write(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def zipped(files, name="trip.zip"):
    upload = io.BytesIO()
    with zipfile.ZipFile(upload, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    upload.name = name
    upload.seek(0)
    return upload
