xgm: [SA1_XTD2_XGM/DOOCS/MAIN:output, data.intensityTD]
diode: [FXE_RR_DAQ/ADC/DIODE:output, data.peak]
delay: [FXE_AUXT_LIC/DOOCS/PPODL, actualPosition]
