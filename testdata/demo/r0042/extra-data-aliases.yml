xgm: [SA1_XTD2_XGM/DOOCS/MAIN:output, data.intensityTD]
pulse-energy: [SA1_XTD2_XGM/DOOCS/MAIN, pulseEnergy.photonFlux]
motor: [SPB_IRU_MOTORS/MDL/SAMPLE_X, actualPosition]
frames: [SPB_DET_AGIPD1M-1/DET/0CH0:xtdf, image.data]
