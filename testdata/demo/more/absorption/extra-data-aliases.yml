xgm: [SCS_BLU_XGM/XGM/DOOCS:output, data.intensityTD]
diode: [SCS_UTC1_ADQ/ADC/DIODE:output, data.peak]
photon-energy: [SA3_XTD10_MONO/MDL/PHOTON_ENERGY, actualEnergy]
