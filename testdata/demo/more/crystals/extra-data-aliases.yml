frames: [FXE_DET_LPD_SOLO-1/DET/0CH0:xtdf, image.data]
