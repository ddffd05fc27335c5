"""Run by MLflow's own Python: saves a 300-tree XGBoost model of the file in argv[1] below the folder in argv[2]."""

import sys

import mlflow
import pandas as pd
from xgboost import XGBRegressor

inputs = pd.read_csv(sys.argv[1], dtype=float)
strengths = inputs.pop("compressive_strength_mpa")
model = XGBRegressor(n_estimators=300, max_depth=4, learning_rate=0.08, subsample=0.8, colsample_bytree=0.8)
model.fit(inputs, strengths)
for kind, signature in {
    "bare": None,
    "signature": mlflow.models.infer_signature(inputs, model.predict(inputs)),
}.items():
    mlflow.xgboost.save_model(model, f"{sys.argv[2]}/{kind}", signature=signature, pip_requirements=[])
