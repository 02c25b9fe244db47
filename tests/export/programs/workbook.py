"""Prints each sheet of a workbook as openpyxl reads it."""
import json
import sys

import openpyxl

print(json.dumps({
    sheet.title: {
        "rows": list(sheet.values),
        "frozen": sheet.freeze_panes,
        "filter": sheet.auto_filter.ref,
        "formulas": sum(cell.data_type == "f" for row in sheet for cell in row),
    }
    for sheet in openpyxl.load_workbook(sys.argv[1])
}))
