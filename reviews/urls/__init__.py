from reviews.urls import analyst, ops, reviewer

urlpatterns = [*reviewer.urlpatterns, *analyst.urlpatterns, *ops.urlpatterns]
