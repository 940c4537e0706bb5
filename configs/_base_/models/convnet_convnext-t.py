model = dict(type='Convnet', model_name='convnext_tiny.fb_in22k_ft_in1k', precision='auto')
