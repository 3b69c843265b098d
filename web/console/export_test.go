package console

var MaskStory = maskStory
