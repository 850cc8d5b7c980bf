"""Landmark annotations as people have them: .pts, .asf, imglab XML, COCO keypoints and CSV."""
