from django.urls import path

from labs.rest.views import new_router
from mixes.api import bench, records
from mixes.api import imports as imports_api
from mixes.api import quality as quality_api
from mixes.pages import batches, casting, imports, materials, mixes, quality, results, specimens

project_pages = [
    path("materials/", materials.MaterialsPage.as_view(), name="materials"),
    path("materials/new/", materials.NewMaterialPage.as_view(), name="material-new"),
    path("materials/<slug:name>/", materials.MaterialPage.as_view(), name="material"),
    path("columns/", materials.ColumnsPage.as_view(), name="columns"),
    path("mixes/", mixes.MixesPage.as_view(), name="mixes"),
    path("mixes/new/", mixes.NewMixPage.as_view(), name="mix-new"),
    path("mixes/<int:pk>/", mixes.MixPage.as_view(), name="mix"),
    path("mixes/<int:pk>/edit/", mixes.EditMixPage.as_view(), name="mix-edit"),
    path("mixes/<int:pk>/log/", results.NewResultPage.as_view(), name="result-new"),
    path("results/", results.ResultsPage.as_view(), name="results"),
    # `portal` routes a result's own page and its voiding, since both show what used it.
    path("results/<int:pk>/correct/", results.CorrectResultPage.as_view(), name="result-correct"),
    path("due/", batches.DuePage.as_view(), name="due"),
    path("batches/", batches.BatchesPage.as_view(), name="batches"),
    path("batches/new/", casting.CastPage.as_view(), name="batch-new"),
    path("batches/<int:pk>/", batches.BatchPage.as_view(), name="batch"),
    path("batches/<int:pk>/redate/", batches.RedateBatchPage.as_view(), name="batch-redate"),
    path("batches/<int:pk>/write-off/", batches.WriteOffBatchPage.as_view(), name="batch-write-off"),
    path("specimens/<int:pk>/", specimens.SpecimenPage.as_view(), name="specimen"),
    path("specimens/<int:pk>/preview/", specimens.PreviewPage.as_view(), name="specimen-preview"),
    path("specimens/<int:pk>/correct/", specimens.CorrectSpecimenPage.as_view(), name="specimen-correct"),
    path("specimens/<int:pk>/write-off/", specimens.WriteOffSpecimenPage.as_view(), name="specimen-write-off"),
    path("specimens/<int:pk>/reinstate/", specimens.ReinstateSpecimenPage.as_view(), name="specimen-reinstate"),
    path("quality/acceptance/", quality.AcceptancePage.as_view(), name="acceptance"),
    path("quality/control/", quality.ControlPage.as_view(), name="control"),
    path("quality/replicates/", quality.ReplicatesPage.as_view(), name="replicates"),
    path("quality/between-labs/", quality.BetweenLabsPage.as_view(), name="between-labs"),
    path("quality/overview/", quality.DataOverviewPage.as_view(), name="data-overview"),
    path("quality/<slug:table>.<table:extension>", quality.DownloadPage.as_view(), name="quality-table"),
    path("export.<table:extension>", results.ExportPage.as_view(), name="export"),
    path("template.<table:extension>", imports.TemplatePage.as_view(), name="template"),
    path("imports/", imports.ImportsPage.as_view(), name="imports"),
    path("imports/new/", imports.UploadPage.as_view(), name="import-new"),
    path("imports/<int:pk>/", imports.ImportPage.as_view(), name="import"),
    path("imports/<int:pk>/original/", imports.OriginalPage.as_view(), name="import-original"),
    path("imports/<int:pk>/undo/", imports.UndoPage.as_view(), name="import-undo"),
]

_router = new_router()
_router.register("materials", records.Materials)
_router.register("columns", records.KeptColumns)
_router.register("mixes", records.Mixes)
_router.register("results", records.Results)
_router.register("batches", bench.Batches)
_router.register("specimens", bench.Specimens)
_router.register("imports", imports_api.Imports)
project_api = [
    path("export.<table:extension>", records.Export.as_view({"get": "retrieve"}), name="export"),
    path("template.<table:extension>", imports_api.Template.as_view({"get": "retrieve"}), name="template"),
    path("quality/<slug:table>/", quality_api.Quality.as_view({"get": "retrieve"}), name="quality"),
    *_router.urls,
]
