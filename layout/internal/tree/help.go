package tree

// ErrorLogName opens in every folder. Package layout makes that file.
const ErrorLogName = "@errors.log"
